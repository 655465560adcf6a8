// Just enough of ELF to vet a file before the dynamic linker, which crashes on a cut one, sees it.
#pragma once

#include <elf.h>

#include <optional>
#include <string_view>

namespace pinion {

class ElfFile {
public:
    /// Throws PI_ERROR_INVALID_BINARY unless `bytes`, which must outlive this, hold a 64-bit
    /// little-endian ELF file whose tables and segments are all there.
    explicit ElfFile(std::string_view bytes);

    const Elf64_Ehdr &header() const { return header_; }
    std::optional<std::string_view> section(std::string_view name) const;

private:
    std::string_view range(uint64_t offset, uint64_t size) const;
    template <class Record>
    Record record(uint64_t table, size_t index) const;

    std::string_view bytes_;
    Elf64_Ehdr header_{};
};

} // namespace pinion
