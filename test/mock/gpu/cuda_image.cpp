#include "cuda_image.h"

#include "support/bytes.h"
#include "support/elf_file.h"

#include <zstd.h>

#include <sstream>

namespace mock {
namespace {

using pinion::read_at;

constexpr double newest_ptx = 9.0;

// Of a declaration such as ".param .align 8 .b8 name[16]", with its name.
std::pair<std::string, size_t> read_declaration(std::string_view line) {
    std::pair<std::string, size_t> result;
    std::istringstream words{std::string(line.substr(0, line.find_first_of("=;,)")))};
    for (std::string word; words >> word; result.first = word)
        if (unsigned bits = 0; std::sscanf(word.c_str(), ".%*1[bfsu]%u", &bits) == 1)
            result.second = bits / 8;
    if (const size_t bracket = result.first.find('['); bracket != std::string::npos) {
        result.second *= std::strtoul(&result.first[bracket + 1], nullptr, 10);
        result.first.resize(bracket);
    }
    return result;
}

// Only arrays of bytes get their initial values.
std::string initial_bytes(std::string_view line, size_t size) {
    std::string bytes;
    const size_t brace = std::min(line.find("= {"), line.size() - 3);
    std::istringstream numbers{std::string(line.substr(brace + 3))};
    for (unsigned value = 0; numbers >> value; numbers.ignore())
        bytes += static_cast<char>(value);
    bytes.resize(size);
    return bytes;
}

// Compilers write one declaration to a line.
Image read_ptx(std::string_view text, std::string &log) {
    Image image{text};
    Kernel *kernel = nullptr;
    bool is_in_header = false;
    long depth = 0;
    int number = 0;
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line);) {
        ++number;
        line = line.substr(0, line.find("//"));
        const auto has = [&](const char *word) { return line.find(word) != std::string::npos; };
        if (double version = 0; std::sscanf(line.c_str(), ".version %lf", &version) == 1) {
            log = version > newest_ptx ? format("Unsupported .version {}", version) : "";
            require(log.empty(), ptx_too_new);
        } else if (unsigned target = 0; std::sscanf(line.c_str(), ".target sm_%u", &target) == 1) {
            require(target <= compute_capability, no_binary_for_gpu);
        } else if (has(".entry ")) {
            const size_t name = line.find(".entry ") + std::strlen(".entry ");
            kernel = &image.kernels[line.substr(name, line.find('(') - name)];
            is_in_header = true;
        } else if (is_in_header && has(".param ")) {
            kernel->parameter_sizes.push_back(read_declaration(line).second);
        } else if (is_in_header && has(".reqntid")) {
            auto &[x, y, z] = kernel->required_block = {1, 1, 1};
            std::sscanf(line.c_str(), ".reqntid %zu, %zu, %zu", &x, &y, &z);
        } else if (is_in_header && has(".maxntid")) {
            std::sscanf(line.c_str(), ".maxntid %zu", &kernel->max_threads);
        } else if (depth > 0 && has("\t.shared ")) {
            kernel->static_shared_size += read_declaration(line).second;
        } else if (depth == 0 && has(".global ")) {
            const auto [name, size] = read_declaration(line);
            image.variables[name] = initial_bytes(line, size);
        }
        is_in_header = is_in_header && !has("{");
        depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
    }
    for (const auto &[name, each] : image.kernels)
        if (each.static_shared_size > model.default_shared_size)
            log = format("Entry function '{}' uses too much shared data", name);
    if (depth != 0 || is_in_header || text.find(".target") == text.npos)
        log = format("ptxas application ptx input, line {}; fatal: Parsing error", number);
    require(log.empty(), invalid_ptx);
    return image;
}

bool is_runnable(unsigned architecture) {
    return architecture / 10 == compute_capability / 10 && architecture <= compute_capability;
}

// A parameter's record starts with these bytes, and has its index 8 and its size 14 bytes in.
Image read_cubin(std::string_view elf) {
    constexpr std::string_view record("\x04\x17\x0c\x00", 4);
    constexpr std::string_view prefix = ".nv.info.";
    const pinion::ElfFile file(elf);
    require(is_runnable(file.header().e_flags >> (elf[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xFF),
            no_binary_for_gpu);
    Image image{elf, {}, variables_in_elf(elf)};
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
    Image image = cubin.empty() ? read_ptx(ptx, log) : read_cubin(cubin);
    image.bytes = whole;
    return image;
}

} // namespace

// An image comes with no size, so PTX must end in a zero byte.
Image read_cuda_image(const void *start, std::string &log) {
    const std::string_view endless = endless_from(start);
    if (endless.starts_with(ELFMAG))
        return read_cubin(elf_at(start));
    if (endless.starts_with("\x50\xED\x55\xBA"))
        return read_fatbin(endless, log);
    return read_ptx(static_cast<const char *>(start), log);
}

} // namespace mock
