#include "emulator/transfer.h"

#include "support/arithmetic.h"

namespace pinion::emulator {
namespace {

using core::Copy;
using core::Fill;
using core::Size3;

// A transfer's bytes are numbered as if its box were tightly packed. This calls `visit` for the
// part of each row that lies between two such numbers, with its corner in the box and its length.
template <class Visit>
void for_each_run(const Size3 &extent, size_t begin, size_t end, Visit visit) {
    for (size_t row = begin / extent[0], x = begin % extent[0]; begin < end; ++row, x = 0) {
        const size_t size = std::min(extent[0] - x, end - begin);
        visit(Size3{x, row % extent[1], row / extent[1]}, size);
        begin += size;
    }
}

std::byte *address_in(const core::Place &place, const Size3 &corner) {
    return place.address() + corner[0] + corner[1] * place.row_pitch +
           corner[2] * place.slice_pitch;
}

void transfer(const Copy &copy, size_t begin, size_t end) {
    for_each_run(copy.extent, begin, end, [&](const Size3 &corner, size_t size) {
        std::memcpy(address_in(copy.target, corner), address_in(copy.source, corner), size);
    });
}

// `begin` and `end` are multiples of the pattern's size.
void transfer(const Fill &fill, size_t begin, size_t end) {
    std::array<std::byte, 4096> repeated; // NOLINT(*-member-init): only as much as is needed
    const size_t stride =
        std::min(repeated.size() / fill.pattern_size * fill.pattern_size, fill.extent[0]);
    for (size_t i = 0; fill.pattern_size > 1 && i < stride; i += fill.pattern_size)
        std::memcpy(&repeated[i], fill.pattern.data(), fill.pattern_size);

    for_each_run(fill.extent, begin, end, [&](const Size3 &corner, size_t size) {
        std::byte *target = address_in(fill.target, corner);
        if (fill.pattern_size == 1)
            std::memset(target, std::to_integer<int>(fill.pattern[0]), size);
        else
            for (size_t done = 0; done < size; done += stride)
                std::memcpy(target + done, repeated.data(), std::min(stride, size - done));
    });
}

template <class Transfer>
class TransferJob final : public Job {
public:
    /// Pieces are multiples of `unit` bytes.
    TransferJob(core::Command &command, const Transfer &what, size_t unit)
        : Job(command), what_(what), size_(core::volume(what.extent)),
          piece_size_(round_up(1 << 20, unit)) {
        set_piece_count(divide_up(size_, piece_size_));
    }

    void work() override {
        for (size_t piece = 0; claim(piece);)
            transfer(what_, piece * piece_size_, std::min((piece + 1) * piece_size_, size_));
    }

private:
    const Transfer &what_;
    size_t size_;
    size_t piece_size_;
};

} // namespace

void transfer_now(const Copy &copy) {
    transfer(copy, 0, core::volume(copy.extent));
}

void transfer_now(const Fill &fill) {
    transfer(fill, 0, core::volume(fill.extent));
}

std::unique_ptr<Job> transfer_job(core::Command &command, const Copy &copy) {
    return std::make_unique<TransferJob<Copy>>(command, copy, 1);
}

std::unique_ptr<Job> transfer_job(core::Command &command, const Fill &fill) {
    return std::make_unique<TransferJob<Fill>>(command, fill, fill.pattern_size);
}

} // namespace pinion::emulator
