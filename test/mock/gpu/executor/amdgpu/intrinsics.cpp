// By LLVM's guide to its AMDGPU back end, and AMD's manuals of the instruction sets.
#include "executor/amdgpu/lane.h"

#include "executor/approximation.h"
#include "executor/print.h"

#include <cstring>
#include <numbers>

namespace mock::amdgpu {
namespace {

float as_float(uint64_t word) {
    return std::bit_cast<float>(static_cast<uint32_t>(word));
}

uint32_t bits_of(double value) {
    return std::bit_cast<uint32_t>(static_cast<float>(value));
}

template <size_t dimension, Size3 Place::*id>
void give_id(Lane &lane) {
    lane.words[0] = (lane.place.*id)[dimension];
}

// mbcnt adds the number of a mask's bits that belong to lower lanes, in one half of a wave.
template <unsigned first_lane>
void count_lower_lanes(Lane &lane) {
    const uint64_t lower = (uint64_t{1} << lane.place.lane) - 1;
    lane.words[0] = std::popcount(lane.words[0] & lower >> first_lane) + lane.words[1];
}

template <Space space>
void is_in(Lane &lane) {
    lane.words[0] = space_of(lane.words[0]) == space;
}

// The hardware's own functions of floats are within one ulp, and flush denormals.
template <class Function>
Intrinsic approximating(Function /*exact*/) {
    return {[](Lane &lane) {
        const auto flushed = [](double x) { return std::abs(x) < 0x1p-126 ? x * 0 : x; };
        lane.words[0] =
            bits_of(flushed(within_ulps(Function{}(flushed(as_float(lane.words[0]))), 1)));
    }};
}

uint64_t ballot(Active lanes, const Lane & /*own*/) {
    uint64_t ayes = 0;
    for (const Lane *lane : lanes)
        ayes |= lane ? lane->words[0] << lane->place.lane : 0;
    return ayes;
}

uint64_t permute_backwards(Active lanes, const Lane &own) {
    const Lane *giver = lanes[own.words[0] / 4 % lanes.size()];
    return giver ? giver->words[1] : garbage;
}

uint64_t read_first_lane(Active lanes, const Lane & /*own*/) {
    return (*std::ranges::find_if(lanes, [](const Lane *lane) { return lane != nullptr; }))
        ->words[0];
}

uint64_t nothing(Active /*lanes*/, const Lane & /*own*/) {
    return 0;
}

void await_block(Lane &lane) {
    lane.state = Thread::State::at_barrier;
}

// ---- Images. The formats are those of hipArray_Format. ----

bool is_signed(const Array &array) {
    return array.format >= 8 && array.format <= 10;
}

constexpr unsigned half_format = 16;

// After the coordinates come the descriptor's words. Outside the image there is no pixel.
std::span<std::byte> pixel_at(const Lane &lane, size_t first, unsigned dimensions, Array *&array) {
    const uint64_t handle =
        lane.words.at(first + dimensions) | lane.words.at(first + dimensions + 1) << 32;
    array = &array_behind(handle, lane.grid.dispatch.ordinal);
    if (array->dimensions != dimensions)
        throw Fault{
            format("an image of {} dimensions is used with {}", array->dimensions, dimensions)};
    size_t index = 0;
    for (size_t d = dimensions; d-- != 0;) {
        if (lane.words.at(first + d) >= array->extent.at(d))
            return {};
        index = index * array->extent.at(d) + lane.words.at(first + d);
    }
    return {&array->pixels[index * array->pixel_size], array->pixel_size};
}

// Each channel is widened to 32 bits.
template <unsigned dimensions>
void load_pixel(Lane &lane) {
    Array *array = nullptr;
    const std::span<std::byte> pixel = pixel_at(lane, 1, dimensions, array);
    const size_t size = array->pixel_size / array->channels;
    lane.words.fill(pixel.empty() ? 0 : garbage);
    for (size_t channel = 0; channel < pixel.size() / size; ++channel) {
        uint32_t bits = 0;
        std::memcpy(&bits, &pixel[channel * size], size);
        const size_t unused = 32 - 8 * size;
        lane.words.at(channel) =
            array->format == half_format
                ? bits_of(static_cast<double>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits))))
            : is_signed(*array) ? static_cast<int32_t>(bits << unused) >> unused
                                : bits;
    }
}

// Integers saturate, as OpenCL's write_imagei needs: ROCm's library passes them on as they are.
template <unsigned dimensions>
void store_pixel(Lane &lane) {
    Array *array = nullptr;
    const std::span<std::byte> pixel = pixel_at(lane, 5, dimensions, array);
    const size_t size = array->pixel_size / array->channels;
    const int64_t count = int64_t{1} << 8 * size;
    for (size_t channel = 0; channel < pixel.size() / size; ++channel) {
        const uint64_t word = lane.words.at(channel);
        const int64_t bits =
            array->format == half_format
                ? std::bit_cast<uint16_t>(static_cast<_Float16>(as_float(word)))
            : is_signed(*array)
                ? std::clamp<int64_t>(static_cast<int32_t>(word), -count / 2, count / 2 - 1)
                : std::min<int64_t>(static_cast<int64_t>(word), count - 1);
        std::memcpy(&pixel[channel * size], &bits, size);
    }
}

// ---- The three functions of ROCm's library by which a printf reaches the host. ----

class Message final : public PrintValues {
public:
    explicit Message(std::deque<std::string> &pieces) : pieces_(pieces) {}

    uint64_t number(size_t /*size*/) override { return std::stoull(text()); }
    std::string text() override {
        if (pieces_.empty())
            throw Fault{"a printf has too few values"};
        std::string first = std::move(pieces_.front());
        pieces_.pop_front();
        return first;
    }

private:
    std::deque<std::string> &pieces_;
};

void end_piece(Lane &lane, bool is_last) {
    lane.words[0] = 0;
    if (!is_last)
        return;
    Message message(lane.message);
    const std::string pattern = message.text();
    lane.grid.printed += printed(pattern, {"%cdiouxXpeEfFgGaAs", true}, message);
    lane.message.clear();
}

// A printf waits for the host to take its text, so a later trap does not lose it.
[[noreturn]] void trap(Lane &lane) {
    std::fputs(lane.grid.printed.c_str(), stdout);
    throw Fault{"a trap", launch_failure, false};
}

// (descriptor, text, size with the final zero, is_last)
void append_text(Lane &lane) {
    const uint64_t size = lane.words[2];
    const auto *text = static_cast<const char *>(
        lane.locate(&lane, lane.words[1], size, 1, Space::generic, Access::read));
    lane.message.emplace_back(text, size == 0 ? 0 : size - 1);
    end_piece(lane, lane.words[3] != 0);
}

// (descriptor, count, seven values, is_last)
void append_numbers(Lane &lane) {
    for (size_t i = 0; i < lane.words[1]; ++i)
        lane.message.push_back(std::to_string(lane.words.at(2 + i)));
    end_piece(lane, lane.words[9] != 0);
}

} // namespace

Intrinsic intrinsic_named(std::string_view name) {
    using std::numbers::pi;
    const std::map<std::string_view, Intrinsic> known{
        {"workitem.id.x", {give_id<0, &Place::thread>}},
        {"workitem.id.y", {give_id<1, &Place::thread>}},
        {"workitem.id.z", {give_id<2, &Place::thread>}},
        {"workgroup.id.x", {give_id<0, &Place::block>}},
        {"workgroup.id.y", {give_id<1, &Place::block>}},
        {"workgroup.id.z", {give_id<2, &Place::block>}},
        {"mbcnt.lo", {count_lower_lanes<0>}},
        {"mbcnt.hi", {count_lower_lanes<32>}},
        {"is.shared", {is_in<Space::shared>}},
        {"is.private", {is_in<Space::local>}},
        {"s.barrier", {await_block}},
        {"wave.barrier", {nullptr, nothing}},
        {end_of_trip, {nullptr, nothing}},
        {model.warp_size == 64 ? "ballot.i64" : "ballot.i32", {nullptr, ballot}},
        {"ds.bpermute", {nullptr, permute_backwards}},
        {"readfirstlane.i32", {nullptr, read_first_lane}},
        {"rcp.f32", approximating([](double x) { return 1 / x; })},
        {"rsq.f32", approximating([](double x) { return 1 / std::sqrt(x); })},
        {"sqrt.f32", approximating([](double x) { return std::sqrt(x); })},
        {"exp2.f32", approximating([](double x) { return std::exp2(x); })},
        {"log.f32", approximating([](double x) { return std::log2(x); })},
        {"sin.f32", approximating([](double turns) { return std::sin(2 * pi * turns); })},
        {"cos.f32", approximating([](double turns) { return std::cos(2 * pi * turns); })},
        // LLVM narrows coordinates that fit in 16 bits, and those arrive as whole words too.
        {"image.load.1d.v4f32.i16", {load_pixel<1>}},
        {"image.load.1d.v4f32.i32", {load_pixel<1>}},
        {"image.load.2d.v4f32.i16", {load_pixel<2>}},
        {"image.load.2d.v4f32.i32", {load_pixel<2>}},
        {"image.load.3d.v4f32.i16", {load_pixel<3>}},
        {"image.load.3d.v4f32.i32", {load_pixel<3>}},
        {"image.store.1d.v4f32.i16", {store_pixel<1>}},
        {"image.store.1d.v4f32.i32", {store_pixel<1>}},
        {"image.store.2d.v4f32.i16", {store_pixel<2>}},
        {"image.store.2d.v4f32.i32", {store_pixel<2>}},
        {"image.store.3d.v4f32.i16", {store_pixel<3>}},
        {"image.store.3d.v4f32.i32", {store_pixel<3>}},
        {"__ockl_printf_begin", {[](Lane &lane) { lane.message.clear(); }}},
        {"__ockl_printf_append_string_n", {append_text}},
        {"__ockl_printf_append_args", {append_numbers}},
        {"llvm.trap", {trap}},
    };
    constexpr std::string_view prefix = "llvm.amdgcn.";
    const auto found = known.find(name.substr(name.starts_with(prefix) ? prefix.size() : 0));
    if (found == known.end())
        throw Fault{format("the executor does not know {}", name)};
    return found->second;
}

} // namespace mock::amdgpu
