#include "emulator/block.h"

#include "support/arithmetic.h"
#include "support/error.h"

#include <pinion/kernel.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>

namespace pinion::emulator {

Block allocate_block(size_t size, size_t alignment) {
    // A kernel that writes a little past the end goes unnoticed on a GPU, so programs with that
    // fault are about. The slack keeps them from corrupting the heap.
    constexpr size_t slack = 128;
    void *block = nullptr;
    if (size > SIZE_MAX - slack ||
        posix_memalign(&block, std::max<size_t>(alignment, PINION_KERNEL_ALIGNMENT),
                       size + slack) != 0)
        fail(PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE, "the host cannot allocate {} bytes", size);
    ASAN_POISON_MEMORY_REGION(static_cast<char *>(block) + size, slack);

    // Kernels sweep whole buffers, so huge pages save both faults and TLB misses.
    constexpr size_t huge_page = 2 << 20;
    const auto start = reinterpret_cast<uintptr_t>(block);
    if (const size_t lead = round_up(start, huge_page) - start; size >= lead + huge_page)
        madvise(static_cast<char *>(block) + lead, (size - lead) / huge_page * huge_page,
                MADV_HUGEPAGE);
    return Block(static_cast<std::byte *>(block));
}

} // namespace pinion::emulator
