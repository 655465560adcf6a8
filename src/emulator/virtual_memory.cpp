// Virtual memory on the host. Physical memory is a shared mapping, which mremap can repeat at any
// address, so that none of it needs a descriptor.
#include "core/memory/virtual_memory.h"

#include "emulator/context.h"

#include <sys/mman.h>

namespace pinion::emulator {
namespace {

constexpr int unbacked = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void check(bool succeeded, const char *call, size_t size) {
    if (!succeeded)
        fail(PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE, "{} of {} bytes failed: {}", call, size,
             errno_text(errno));
}

struct Unmap {
    size_t size;
    void operator()(void *pages) const noexcept { munmap(pages, size); }
};
using Pages = std::unique_ptr<void, Unmap>;

Pages closed_pages(size_t size, int flags) {
    void *pages = mmap(nullptr, size, PROT_NONE, flags, -1, 0);
    check(pages != MAP_FAILED, "mmap", size);
    return {pages, Unmap{size}};
}

class PhysicalMemory final : public core::PhysicalMemory {
public:
    PhysicalMemory(Context &context, Device &device, size_t size)
        : core::PhysicalMemory(context, device, size),
          pages_(closed_pages(size, MAP_SHARED | MAP_ANONYMOUS)) {
        device.charge(size);
    }
    ~PhysicalMemory() override { static_cast<Device &>(device()).refund(size()); }

    void *pages() const { return pages_.get(); }

private:
    Pages pages_;
};

class Reservation final : public core::Reservation {
public:
    Reservation(Context &context, Pages pages, size_t size)
        : core::Reservation(context, pages.get(), size), pages_(std::move(pages)) {}

private:
    void attach(std::byte *at, core::PhysicalMemory &memory) override {
        void *pages = static_cast<PhysicalMemory &>(memory).pages();
        check(mremap(pages, 0, memory.size(), MREMAP_MAYMOVE | MREMAP_FIXED, at) != MAP_FAILED,
              "mremap", memory.size());
    }

    void grant(std::byte *at, core::PhysicalMemory &memory, pinion_access access) override {
        constexpr int protections[] = {PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
        check(mprotect(at, memory.size(), protections[access]) == 0, "mprotect", memory.size());
    }

    void detach(std::byte *at, core::PhysicalMemory &memory) noexcept override {
        // If this fails the pages stay mapped, until the range is mapped anew or freed.
        std::ignore = mmap(at, memory.size(), PROT_NONE, unbacked | MAP_FIXED, -1, 0);
    }

    Pages pages_;
};

} // namespace

Ref<core::Reservation> Context::reserve(size_t size, size_t /*alignment*/) {
    return core::make<Reservation>(*this, closed_pages(size, unbacked), size);
}

Ref<core::PhysicalMemory> Context::create_physical_memory(core::Device &device, size_t size) {
    return core::make<PhysicalMemory>(*this, static_cast<Device &>(device), size);
}

} // namespace pinion::emulator
