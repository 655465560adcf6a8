#include "formats/elf_file.h"

#include "formats/bytes.h"

namespace pinion {
namespace {

std::string_view text_at(std::string_view table, size_t offset) {
    const std::string_view rest = table.substr(std::min(offset, table.size()));
    return rest.substr(0, rest.find('\0'));
}

} // namespace

ElfFile::ElfFile(std::string_view bytes) : bytes_(bytes) {
    if (!bytes.starts_with(ELFMAG))
        fail(PI_ERROR_INVALID_BINARY, "not an ELF file");
    header_ = read_at<Elf64_Ehdr>(bytes, 0);
    if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB)
        fail(PI_ERROR_INVALID_BINARY, "not a 64-bit little-endian ELF file");
    range_of(bytes, header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr));
    const auto segments = range_of(bytes, header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr));
    for (size_t at = 0; at < segments.size(); at += sizeof(Elf64_Phdr)) {
        const auto segment = read_at<Elf64_Phdr>(segments, at);
        range_of(bytes, segment.p_offset, segment.p_filesz);
    }
}

Elf64_Shdr ElfFile::section_header(size_t index) const {
    return index < header_.e_shnum
               ? read_at<Elf64_Shdr>(bytes_, header_.e_shoff + index * sizeof(Elf64_Shdr))
               : Elf64_Shdr{};
}

std::string_view ElfFile::name_of(const Elf64_Shdr &section) const {
    const Elf64_Shdr names = section_header(header_.e_shstrndx);
    return text_at(range_of(bytes_, names.sh_offset, names.sh_size), section.sh_name);
}

// A processor's own types of section may take no room either, so only their start is checked.
std::map<std::string_view, std::string_view> ElfFile::sections() const {
    std::map<std::string_view, std::string_view> all;
    for (size_t i = 0; i < header_.e_shnum; ++i) {
        const Elf64_Shdr section = section_header(i);
        range_of(bytes_, section.sh_offset, 0);
        all.emplace(name_of(section), section.sh_type == SHT_NOBITS
                                          ? ""
                                          : bytes_.substr(section.sh_offset, section.sh_size));
    }
    return all;
}

std::optional<std::string_view> ElfFile::section(std::string_view name) const {
    const auto all = sections();
    const auto found = all.find(name);
    return found == all.end() ? std::nullopt : std::optional(found->second);
}

std::optional<ElfFile::Symbol> ElfFile::variable(std::string_view name) const {
    const std::string_view symbols = section(".dynsym").value_or("");
    const std::string_view names = section(".dynstr").value_or("");
    for (size_t at = 0; at < symbols.size(); at += sizeof(Elf64_Sym)) {
        const auto symbol = read_at<Elf64_Sym>(symbols, at);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx != SHN_UNDEF &&
            text_at(names, symbol.st_name) == name)
            return Symbol{name_of(section_header(symbol.st_shndx)), symbol.st_size};
    }
    return std::nullopt;
}

} // namespace pinion
