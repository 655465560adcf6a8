// Rings in a file. docs/formats.md has the layout.
#pragma once

#include "runtime/rings/ring.h"

namespace pinion::runtime {

class Checkpoint {
public:
    struct SavedRing {
        size_t element_size;
        std::string_view bytes;

        size_t count() const { return bytes.size() / element_size; }
    };

    static void save(const std::string &path, const std::vector<Ring *> &rings,
                     std::string_view note);

    /// Throws PI_ERROR_INVALID_BINARY unless the file is a whole checkpoint.
    explicit Checkpoint(const std::string &path);
    Checkpoint(const Checkpoint &) = delete;

    std::string_view note() const { return note_; }
    const std::vector<SavedRing> &rings() const { return rings_; }
    void restore(size_t index, Ring &ring) const;

private:
    void parse();

    std::string bytes_;
    std::string_view note_;
    std::vector<SavedRing> rings_;
};

} // namespace pinion::runtime
