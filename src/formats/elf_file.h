// A small ELF reader. Loaders crash on a truncated file, so every file is checked here first.
#pragma once

#include <elf.h>

#include <map>
#include <optional>
#include <string_view>

namespace pinion {

class ElfFile {
public:
    struct Symbol {
        std::string_view section;
        uint64_t size;
    };

    /// Throws PI_ERROR_INVALID_BINARY unless `bytes`, which must outlive this, hold a 64-bit
    /// little-endian ELF file whose tables and segments are all there.
    explicit ElfFile(std::string_view bytes);

    const Elf64_Ehdr &header() const { return header_; }
    /// Each section's contents, by name. A section that is not stored, such as .bss, is empty.
    std::map<std::string_view, std::string_view> sections() const;
    std::optional<std::string_view> section(std::string_view name) const;
    /// A variable that the file defines and exports.
    std::optional<Symbol> variable(std::string_view name) const;

private:
    Elf64_Shdr section_header(size_t index) const;
    std::string_view name_of(const Elf64_Shdr &section) const;

    std::string_view bytes_;
    Elf64_Ehdr header_{};
};

} // namespace pinion
