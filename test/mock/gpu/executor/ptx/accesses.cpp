// Loads, stores and atomics, in memory and in surfaces.
#include "executor/ptx/operands.h"

#include <cstring>

namespace mock::ptx {
namespace {

using X = const Operands &;

size_t size_of(const Instruction &instruction) {
    return size_t{instruction.width} * instruction.type.bits / 8;
}

uint64_t address_in(X x, size_t index) {
    const uint64_t address = x.raw(index) + x.instruction.offset;
    return x.instruction.has_short_address ? static_cast<uint32_t>(address) : address;
}

// A vector must be aligned as a whole.
std::byte *locate(X x, size_t index, Access access) {
    return x.thread.locate(x.instruction.space, address_in(x, index), size_of(x.instruction),
                           access);
}

// The destination registers may be wider than the type, so the values are extended.
void read_elements(X x, const std::byte *source) {
    const size_t size = x.bits() / 8;
    for (size_t i = 0; i < x.instruction.width; ++i) {
        uint64_t bits = 0;
        std::memcpy(&bits, source + i * size, size);
        x.thread.registers[x.instruction.operand[i]] = extended(bits, x.instruction.type);
    }
}

void write_elements(X x, size_t first, std::byte *target) {
    const size_t size = x.bits() / 8;
    for (size_t i = 0; i < x.instruction.width; ++i)
        std::memcpy(target + i * size, &x.thread.registers[x.instruction.operand[first + i]], size);
}

void load(Thread &thread, const Instruction &instruction) {
    const Operands x{thread, instruction};
    read_elements(x, locate(x, instruction.width, Access::read));
}

void store(Thread &thread, const Instruction &instruction) {
    const Operands x{thread, instruction};
    write_elements(x, 1, locate(x, 0, Access::write));
}

// The function gets what memory holds, the first source and the index of that. `red` is `atom`
// with no destination.
template <class Function>
Handler updating(Function /*function*/) {
    return [](Thread &thread, const Instruction &instruction) {
        const Operands x{thread, instruction};
        const size_t address = instruction.variant;
        std::byte *place = locate(x, address, Access::atomic);
        uint64_t old = 0;
        std::memcpy(&old, place, size_of(instruction));
        const auto updated =
            static_cast<uint64_t>(Function{}(extended(old, instruction.type), x[address + 1], x));
        std::memcpy(place, &updated, size_of(instruction));
        if (address != 0)
            thread.registers[instruction.operand[0]] = old;
    };
}

// In global memory the hardware flushes floats.
uint64_t add_reals(Integer old, Integer term, X x) {
    const Space space = x.instruction.space == Space::generic
                            ? space_of(address_in(x, x.instruction.variant))
                            : x.instruction.space;
    const bool flushes = x.bits() == 32 && space == Space::global;
    return bits_of_real(real_from(old, x.bits(), flushes) + real_from(term, x.bits(), flushes),
                        x.bits(), flushes);
}

void add_atomics(Forms &forms) {
    const auto add = [&](const char *name, std::string_view types, auto function) {
        forms.add(format("atom.{}", name), types,
                  {updating(function), 3, takes_space | takes_hints, 1});
        forms.add(format("red.{}", name), types,
                  {updating(function), 2, takes_space | takes_hints, 0});
    };
    using I = Integer;
    add("add", "s32 u32 u64", [](I a, I b, X) { return a + b; });
    add("add", "f32 f64", [](I a, I b, X x) { return add_reals(a, b, x); });
    add("add.noftz", "f16", [](I a, I b, X x) { return add_reals(a, b, x); });
    add("min", "s32 u32 s64 u64", [](I a, I b, X) { return std::min(a, b); });
    add("max", "s32 u32 s64 u64", [](I a, I b, X) { return std::max(a, b); });
    add("inc", "u32", [](I a, I b, X) { return a >= b ? 0 : a + 1; });
    add("dec", "u32", [](I a, I b, X) { return a == 0 || a > b ? b : a - 1; });
    add("and", "b32 b64", [](I a, I b, X) { return a & b; });
    add("or", "b32 b64", [](I a, I b, X) { return a | b; });
    add("xor", "b32 b64", [](I a, I b, X) { return a ^ b; });
    forms.add("atom.exch", "b32 b64",
              {updating([](I, I b, X) { return b; }), 3, takes_space | takes_hints, 1});
    forms.add("atom.cas", "b16 b32 b64",
              {updating([](I a, I b, X x) { return a == b ? x[3] : a; }), 4,
               takes_space | takes_hints, 1});
}

// The handle is operand `first`, and the coordinates follow it. The first of them counts bytes.
std::byte *pixel_at(X x, size_t first) {
    Array &array = array_behind(x.raw(first), x.thread.launch.dispatch.ordinal);
    const size_t size = size_of(x.instruction);
    if (array.dimensions != x.instruction.variant || size != array.pixel_size ||
        x.word(first + 1) % size != 0)
        throw Fault{format("an access of {} bytes in {} dimensions does not fit its surface", size,
                           x.instruction.variant)};
    size_t index = 0;
    for (size_t d = array.dimensions; d-- != 0;) {
        const size_t at = x.word(first + 1 + d) / (d == 0 ? size : 1);
        if (at >= array.extent.at(d))
            throw Fault{"a pixel is outside its surface", illegal_address, false};
        index = index * array.extent.at(d) + at;
    }
    return &array.pixels[index * size];
}

// The surface cache does not see the launch's own writes.
void load_pixel(Thread &thread, const Instruction &instruction) {
    const Operands x{thread, instruction};
    const std::byte *pixel = pixel_at(x, instruction.width);
    if (thread.launch.written_pixels.contains(pixel))
        throw Fault{"it reads a pixel of a surface that this launch has written"};
    read_elements(x, pixel);
}

void store_pixel(Thread &thread, const Instruction &instruction) {
    const Operands x{thread, instruction};
    std::byte *pixel = pixel_at(x, 0);
    thread.launch.written_pixels.insert(pixel);
    write_elements(x, instruction.operands - 1, pixel);
}

} // namespace

void add_memory_forms(Forms &forms) {
    constexpr std::string_view types = "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64";
    forms.add("ld ldu", types, {load, 2, takes_space | takes_vector | takes_hints});
    forms.add("st", types, {store, 2, takes_space | takes_vector | takes_hints});
    forms.add(
        "cvta", "u64",
        {computing([](X x) { return x.raw(1) + window_of(x.instruction.space); }), 2, takes_space});
    forms.add(
        "cvta.to", "u64",
        {computing([](X x) { return x.raw(1) - window_of(x.instruction.space); }), 2, takes_space});
    forms.add(
        "isspacep", "",
        {computing([](X x) { return space_of(x.raw(1)) == x.instruction.space; }), 2, takes_space});
    add_atomics(forms);

    for (const uint16_t dimensions : {1, 2, 3}) {
        constexpr std::string_view pixels = "b8.trap b16.trap b32.trap b64.trap";
        const uint8_t operands = 2 + (dimensions == 3 ? 4 : dimensions);
        forms.add(format("suld.b.{}d", dimensions), pixels,
                  {load_pixel, operands, takes_vector | takes_hints, dimensions});
        forms.add(format("sust.b.{}d", dimensions), pixels,
                  {store_pixel, operands, takes_vector | takes_hints, dimensions});
    }
}

} // namespace mock::ptx
