#include "cuda_image.h"

#include "executor/ptx/program.h"
#include "formats/bytes.h"
#include "formats/elf_file.h"

#include <zstd.h>

namespace mock {
namespace {

using pinion::read_at;

Image read_ptx(std::string_view text, std::string &log) {
    return ptx::load(std::string(text.substr(0, text.find('\0'))), compute_capability, log);
}

bool is_runnable(unsigned architecture) {
    return architecture / 10 == compute_capability / 10 && architecture <= compute_capability;
}

// A parameter's record starts with these bytes, and has its index 8 and its size 14 bytes in.
// With -lineinfo, ptxas keeps its input in a section, with a zero at the end of each line.
Image read_cubin(std::string_view elf, std::string &log) {
    constexpr std::string_view record("\x04\x17\x0c\x00", 4);
    constexpr std::string_view prefix = ".nv.info.";
    const pinion::ElfFile file(elf);
    require(is_runnable(file.header().e_flags >> (elf[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xFF),
            no_binary_for_gpu);
    std::string source(file.section(".nv_debug_ptx_txt").value_or(""));
    std::ranges::replace(source, '\0', '\n');
    Image image{{}, {}, source.empty() ? code_that_cannot_run(elf) : read_ptx(source, log).code};
    for (const auto &[name, facts] : file.sections()) {
        if (!name.starts_with(prefix))
            continue;
        auto &sizes = image.kernels[std::string(name.substr(prefix.size()))].parameter_sizes;
        for (size_t at = facts.find(record); at != facts.npos; at = facts.find(record, at + 16)) {
            const size_t index = read_at<uint16_t>(facts, at + 8);
            sizes.resize(std::max(sizes.size(), index + 1));
            sizes[index] = read_at<uint16_t>(facts, at + 14) / 4;
        }
    }
    return image;
}

std::string decompressed(std::string_view code) {
    if (read_at<uint32_t>(code, 0) != ZSTD_MAGICNUMBER)
        return std::string(code);
    std::string plain(ZSTD_getFrameContentSize(code.data(), code.size()), '\0');
    ZSTD_decompress(plain.data(), plain.size(), code.data(),
                    ZSTD_findFrameCompressedSize(code.data(), code.size()));
    return plain;
}

Image read_fatbin(std::string_view endless, std::string &log) {
    const std::string_view whole = endless.substr(0, 16 + read_at<uint64_t>(endless, 8));
    std::string ptx;
    std::string cubin;
    for (size_t at = 16; at < whole.size();) {
        const size_t start = at + read_at<uint32_t>(whole, at + 4);
        const std::string_view code = whole.substr(start, read_at<uint64_t>(whole, at + 8));
        const bool is_ptx = read_at<uint16_t>(whole, at) == 1;
        const auto architecture = read_at<uint32_t>(whole, at + 28);
        if (is_ptx ? architecture <= compute_capability : is_runnable(architecture))
            (is_ptx ? ptx : cubin) = decompressed(code);
        at = start + code.size();
    }
    require(!ptx.empty() || !cubin.empty(), no_binary_for_gpu);
    return cubin.empty() ? read_ptx(ptx, log) : read_cubin(cubin, log);
}

} // namespace

// An image comes with no size, so PTX must end in a zero byte.
Image read_cuda_image(const void *start, std::string &log) {
    const std::string_view endless = endless_from(start);
    if (endless.starts_with(ELFMAG))
        return read_cubin(elf_at(start), log);
    if (endless.starts_with("\x50\xED\x55\xBA"))
        return read_fatbin(endless, log);
    return read_ptx(static_cast<const char *>(start), log);
}

} // namespace mock
