#include "support/elf_file.h"

#include "support/error.h"

#include <cstring>

namespace pinion {

std::string_view ElfFile::range(uint64_t offset, uint64_t size) const {
    if (offset > bytes_.size() || size > bytes_.size() - offset)
        fail(PI_ERROR_INVALID_BINARY,
             "the ELF file is cut short: it has {} bytes, but refers to {} at offset {}",
             bytes_.size(), size, offset);
    return bytes_.substr(offset, size);
}

template <class Record>
Record ElfFile::record(uint64_t table, size_t index) const {
    Record result;
    const std::string_view records = range(table, (index + 1) * sizeof result);
    std::memcpy(&result, records.data() + index * sizeof result, sizeof result);
    return result;
}

ElfFile::ElfFile(std::string_view bytes) : bytes_(bytes) {
    if (!bytes.starts_with(ELFMAG))
        fail(PI_ERROR_INVALID_BINARY, "not an ELF file");
    header_ = record<Elf64_Ehdr>(0, 0);
    if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB)
        fail(PI_ERROR_INVALID_BINARY, "not a 64-bit little-endian ELF file");
    range(header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr));
    for (size_t i = 0; i < header_.e_phnum; ++i) {
        const auto segment = record<Elf64_Phdr>(header_.e_phoff, i);
        range(segment.p_offset, segment.p_filesz);
    }
}

std::optional<std::string_view> ElfFile::section(std::string_view name) const {
    if (header_.e_shstrndx >= header_.e_shnum)
        return std::nullopt;
    const auto table = record<Elf64_Shdr>(header_.e_shoff, header_.e_shstrndx);
    const std::string_view names = range(table.sh_offset, table.sh_size);
    for (size_t i = 0; i < header_.e_shnum; ++i) {
        const auto section = record<Elf64_Shdr>(header_.e_shoff, i);
        const std::string_view rest = names.substr(std::min<size_t>(section.sh_name, names.size()));
        if (rest.substr(0, rest.find('\0')) == name)
            return range(section.sh_offset, section.sh_size);
    }
    return std::nullopt;
}

} // namespace pinion
