#include "runtime/rings/checkpoint.h"

#include "formats/checksum.h"
#include "formats/fields.h"
#include "support/file.h"

#include <unistd.h>

namespace pinion::runtime {
namespace {

constexpr std::string_view magic = "pinion-checkpoint ";
constexpr std::string_view header = "pinion-checkpoint 1\n";

} // namespace

void Checkpoint::save(const std::string &path, const std::vector<Ring *> &rings,
                      std::string_view note) {
    std::string bytes = format("{}{}", header, fields({note}));
    size_t size = bytes.size() + checksum_size;
    for (const Ring *ring : rings)
        size += 2 * sizeof(uint64_t) + ring->size();
    bytes.reserve(size);
    for (Ring *ring : rings) {
        const uint64_t sizes[] = {ring->info().element_size, ring->size()};
        bytes.append(reinterpret_cast<const char *>(sizes), sizeof sizes)
            .append(ring->size(), '\0');
        ring->with_store([&](const RingStore &store) {
            store.read(&bytes[bytes.size() - ring->size()], ring->size());
        });
    }
    append_checksum(bytes);
    replace_file(path, bytes);
}

// The header is read first, so that a large file of another kind is refused at once.
Checkpoint::Checkpoint(const std::string &path) {
    const File file = File::open(path);
    try {
        std::string start(header.size() + 8, '\0');
        if (pread(file.descriptor(), start.data(), start.size(), 0) < 0)
            fail(PI_ERROR_INVALID_VALUE, "cannot read it: {}", errno_text(errno));
        if (!start.starts_with(magic))
            fail(PI_ERROR_INVALID_BINARY, "it is not a checkpoint");
        if (!start.starts_with(header))
            fail(PI_ERROR_INVALID_BINARY, "it has format version {:?}, but this library reads 1",
                 start.substr(magic.size(), start.find_first_of({"\n\0", 2}) - magic.size()));
        bytes_ = file.contents();
        parse();
    } catch (const Error &error) {
        fail(error.code(), "{}: {}", path, error.what());
    }
}

void Checkpoint::parse() {
    std::string_view rest = verify_checksum(bytes_).value_or("");
    if (rest.size() < header.size())
        fail(PI_ERROR_INVALID_BINARY, "it is cut short: it has no checksum");
    rest.remove_prefix(header.size());
    note_ = take_field(rest);
    while (!rest.empty()) {
        const auto element_size = read_at<uint64_t>(rest, 0);
        rest.remove_prefix(sizeof element_size);
        const std::string_view bytes = take_field(rest);
        if (element_size == 0 || bytes.empty() || bytes.size() % element_size != 0)
            fail(PI_ERROR_INVALID_BINARY, "ring {} has {} bytes, in elements of {}", rings_.size(),
                 bytes.size(), element_size);
        rings_.push_back({element_size, bytes});
    }
}

void Checkpoint::restore(size_t index, Ring &ring) const {
    if (index >= rings_.size())
        fail(PI_ERROR_INVALID_VALUE, "index is {}, but the checkpoint has {} rings", index,
             rings_.size());
    const SavedRing &saved = rings_[index];
    if (saved.count() != ring.info().count || saved.element_size != ring.info().element_size)
        fail(PI_ERROR_INVALID_VALUE,
             "the saved ring has {} elements of {} bytes, but this one has {} of {}", saved.count(),
             saved.element_size, ring.info().count, ring.info().element_size);
    ring.with_store([&](const RingStore &store) { store.write(saved.bytes.data(), ring.size()); });
}

} // namespace pinion::runtime
