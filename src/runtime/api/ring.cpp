// The C interface of rings, halos and checkpoints.
#include "runtime/api/handles.h"
#include "runtime/rings/checkpoint.h"
#include "runtime/rings/halo.h"

using namespace pinion;
using namespace pinion::runtime;

struct pinion_halo {
    Halo halo;
};

struct pinion_checkpoint {
    Checkpoint checkpoint;
};

namespace {

Ring &ring_of(pinion_ring *handle) {
    return required(handle, "ring").ring;
}

template <class T>
std::span<T> list_of(T *items, size_t count, const char *name) {
    return {count == 0 ? nullptr : &required(items, name), count};
}

pi_result transfer_mirror(const char *call, pinion_ring *handle, bool is_download) {
    return guarded(call, [&] {
        Ring &ring = ring_of(handle);
        void *mirror = ring.mirror();
        ring.with_store([&](const RingStore &store) {
            is_download ? store.read(mirror, ring.size()) : store.write(mirror, ring.size());
        });
    });
}

} // namespace

pi_result pinion_ring_create(pinion_device *device, size_t count, size_t element_size,
                             const pinion_ring_options *options, pinion_ring **ring) {
    return create(__func__, ring, [&] {
        return Ring(session_of(device), count, element_size, options_from(options));
    });
}

void pinion_ring_release(pinion_ring *ring) {
    discard(ring);
}

const pinion_ring_info *pinion_ring_get_info(const pinion_ring *ring) {
    return ring ? &ring->ring.info() : nullptr;
}

pi_result pinion_ring_rotate(pinion_ring *ring, int64_t steps) {
    return guarded(__func__, [&] { ring_of(ring).rotate(steps); });
}

pi_result pinion_ring_get_handle(pinion_ring *ring, void **pointer, pi_mem *buffer) {
    return guarded(__func__, [&] {
        ring_of(ring).with_store([](RingStore &store) { store.export_handle(); });
        const pinion_launch_argument argument = ring_of(ring).argument();
        void *handle = const_cast<void *>(argument.value);
        const bool is_pointer = argument.kind == PINION_ARGUMENT_POINTER;
        required(pointer, "pointer") = is_pointer ? handle : nullptr;
        required(buffer, "buffer") = is_pointer ? nullptr : static_cast<pi_mem>(handle);
    });
}

pi_result pinion_ring_get_mirror(pinion_ring *ring, void **mirror) {
    return guarded(__func__, [&] { required(mirror, "mirror") = ring_of(ring).mirror(); });
}

pi_result pinion_ring_download(pinion_ring *ring) {
    return transfer_mirror(__func__, ring, true);
}

pi_result pinion_ring_upload(pinion_ring *ring) {
    return transfer_mirror(__func__, ring, false);
}

pi_result pinion_halo_create(pinion_device *device, size_t count, const size_t *indices,
                             pinion_halo **halo) {
    return create(__func__, halo,
                  [&] { return Halo(session_of(device), list_of(indices, count, "indices")); });
}

void pinion_halo_release(pinion_halo *halo) {
    discard(halo);
}

pi_result pinion_ring_gather(pinion_ring *ring, pinion_halo *halo, pinion_memory *packed,
                             size_t first) {
    return guarded(__func__, [&] {
        required(halo, "halo")
            .halo.exchange(true, ring_of(ring), *required(packed, "packed").memory, first);
    });
}

pi_result pinion_ring_scatter(pinion_ring *ring, pinion_halo *halo, pinion_memory *packed,
                              size_t first) {
    return guarded(__func__, [&] {
        required(halo, "halo")
            .halo.exchange(false, ring_of(ring), *required(packed, "packed").memory, first);
    });
}

pi_result pinion_checkpoint_save(const char *path, size_t ring_count, pinion_ring *const *rings,
                                 const void *note, size_t note_size) {
    return guarded(__func__, [&] {
        std::vector<Ring *> all;
        for (pinion_ring *ring : list_of(rings, ring_count, "rings"))
            all.push_back(&ring_of(ring));
        const std::span bytes = list_of(static_cast<const char *>(note), note_size, "note");
        Checkpoint::save(&required(path, "path"), all, {bytes.data(), bytes.size()});
    });
}

pi_result pinion_checkpoint_open(const char *path, pinion_checkpoint **checkpoint) {
    return create(__func__, checkpoint, [&] { return Checkpoint(&required(path, "path")); });
}

void pinion_checkpoint_close(pinion_checkpoint *checkpoint) {
    discard(checkpoint);
}

const void *pinion_checkpoint_get_note(const pinion_checkpoint *checkpoint, size_t *size) {
    const std::string_view note = checkpoint ? checkpoint->checkpoint.note() : "";
    if (size)
        *size = note.size();
    return note.data();
}

bool pinion_checkpoint_get_shape(const pinion_checkpoint *checkpoint, size_t index, size_t *count,
                                 size_t *element_size) {
    if (!checkpoint || index >= checkpoint->checkpoint.rings().size())
        return false;
    const Checkpoint::SavedRing &ring = checkpoint->checkpoint.rings()[index];
    if (count)
        *count = ring.count();
    if (element_size)
        *element_size = ring.element_size;
    return true;
}

pi_result pinion_checkpoint_restore(const pinion_checkpoint *checkpoint, size_t index,
                                    pinion_ring *ring) {
    return guarded(__func__, [&] {
        required(checkpoint, "checkpoint").checkpoint.restore(index, ring_of(ring));
    });
}
