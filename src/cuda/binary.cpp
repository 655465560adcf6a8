// NVIDIA documents neither container. The layouts are as nvcc writes them, and the tests read what
// it makes.
#include "cuda/binary.h"

#include "cuda/ptx.h"
#include "formats/bytes.h"
#include "formats/elf_file.h"

#include <algorithm>
#include <charconv>

namespace pinion::cuda {
namespace {

using Scope = Variant::Scope;

struct FatbinHeader {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t entries_size;
};

struct FatbinEntry {
    enum : uint16_t { ptx = 1, cubin = 2 };
    enum : uint64_t { compressed = 0x2000 | 0x8000, exact = 0x100000, family = 0x200000 };

    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t code_size;
    uint32_t unused[3];
    uint32_t architecture;
    uint64_t name;
    uint64_t flags;
};

// One attribute in a cubin's section about a kernel.
struct Attribute {
    enum : uint8_t { with_payload = 4 };
    enum : uint8_t { required_size = 0x10, parameter = 0x17, size_of_parameters = 0x19 };

    uint8_t format;
    uint8_t what;
    uint16_t value; // or the size of the payload
};

struct ParameterRecord {
    uint32_t unused;
    uint16_t index;
    uint16_t offset;
    uint32_t flags; // the size is in the top 14 bits
};

Variant ptx_variant(std::string_view text, std::string_view target) {
    unsigned architecture = 0;
    const std::string_view digits = target.substr(target.find('_') + 1);
    std::from_chars(digits.begin(), digits.end(), architecture);
    const Scope scope = target.ends_with('a')   ? Scope::exact
                        : target.ends_with('f') ? Scope::family
                                                : Scope::later_ones;
    return {true, architecture, scope, text};
}

Variant cubin_variant(std::string_view bytes) {
    constexpr unsigned machine = 190;
    const Elf64_Ehdr header = ElfFile(bytes).header();
    if (header.e_machine != machine)
        fail(PI_ERROR_INVALID_BINARY, "the ELF file is not a cubin");
    const unsigned shift = header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;
    return {false, header.e_flags >> shift & 0xFF, Scope::family, bytes};
}

std::vector<Variant> fatbin_variants(std::string_view bytes) {
    const auto header = read_at<FatbinHeader>(bytes, 0);
    std::vector<Variant> variants;
    for (std::string_view rest = range_of(bytes, header.header_size, header.entries_size);
         !rest.empty();) {
        const auto entry = read_at<FatbinEntry>(rest, 0);
        const size_t start = std::max<size_t>(entry.header_size, sizeof entry);
        const std::string_view code = range_of(rest, start, entry.code_size);
        const bool is_ptx = entry.kind == FatbinEntry::ptx;
        const Scope scope = entry.flags & FatbinEntry::exact               ? Scope::exact
                            : entry.flags & FatbinEntry::family || !is_ptx ? Scope::family
                                                                           : Scope::later_ones;
        if (is_ptx || entry.kind == FatbinEntry::cubin)
            variants.push_back({is_ptx, entry.architecture, scope,
                                entry.flags & FatbinEntry::compressed ? "" : code});
        rest.remove_prefix(start + code.size());
    }
    return variants;
}

std::optional<gpu::KernelEntry> cubin_entry(std::string_view attributes) {
    gpu::KernelEntry entry;
    bool has_parameters = false;
    while (!attributes.empty()) {
        const auto attribute = read_at<Attribute>(attributes, 0);
        const std::string_view payload =
            range_of(attributes, sizeof attribute,
                     attribute.format == Attribute::with_payload ? attribute.value : 0);
        if (attribute.what == Attribute::parameter) {
            const auto record = read_at<ParameterRecord>(payload, 0);
            entry.parameters.resize(std::max<size_t>(entry.parameters.size(), record.index + 1U));
            entry.parameters[record.index].size = record.flags >> 18;
        } else if (attribute.what == Attribute::required_size) {
            std::ranges::copy(read_at<std::array<uint32_t, 3>>(payload, 0),
                              entry.required_local_size.begin());
        }
        has_parameters |= attribute.what == Attribute::size_of_parameters && attribute.value != 0;
        attributes.remove_prefix(sizeof attribute + payload.size());
    }
    // Parameters of more than 4 KiB have records of another form.
    if (has_parameters && entry.parameters.empty())
        return std::nullopt;
    return entry;
}

// Other functions have attributes too, but only a kernel has a bank of constants for its
// parameters.
std::optional<gpu::KernelList> cubin_kernels(std::string_view bytes) {
    constexpr std::string_view prefix = ".nv.info.";
    const std::map<std::string_view, std::string_view> sections = ElfFile(bytes).sections();
    gpu::KernelList kernels;
    for (const auto &[section, attributes] : sections) {
        const std::string name(section.substr(std::min(prefix.size(), section.size())));
        if (!section.starts_with(prefix) || !sections.contains(".nv.constant0." + name))
            continue;
        std::optional<gpu::KernelEntry> entry = cubin_entry(attributes);
        if (!entry)
            return std::nullopt;
        kernels.emplace(name, std::move(*entry));
    }
    return kernels;
}

} // namespace

bool Variant::runs_on(unsigned device) const {
    return scope == Scope::exact ? architecture == device
                                 : architecture <= device && (scope == Scope::later_ones ||
                                                              architecture / 10 == device / 10);
}

std::string Variant::name() const {
    return format("{} for sm_{}{}", is_ptx ? "PTX" : "a cubin", architecture,
                  scope == Scope::exact ? "a" : "");
}

std::vector<Variant> variants_of(std::string_view binary) {
    if (binary.starts_with(ELFMAG))
        return {cubin_variant(binary)};
    if (binary.starts_with("\x50\xED\x55\xBA"))
        return fatbin_variants(binary);
    if (const std::optional<std::string_view> target = ptx_target(binary))
        return {ptx_variant(binary, *target)};
    fail(PI_ERROR_INVALID_BINARY, "the binary is not PTX, a cubin or a fatbin");
}

std::optional<gpu::KernelList> kernels_of(const Variant &variant) {
    if (variant.code.empty())
        return std::nullopt;
    return variant.is_ptx ? ptx_kernels(variant.code) : cubin_kernels(variant.code);
}

} // namespace pinion::cuda
