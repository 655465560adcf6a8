// A kernel that is ready to run, and one thread of it.
#pragma once

#include "executor/grid.h"
#include "executor/ptx/instruction.h"

#include <set>

namespace mock::ptx {

/// The registers that every kernel starts with. Those of three dimensions have one for each.
enum Register : uint8_t {
    sink,
    always,
    scratch, // four of them
    tid = scratch + 4,
    ntid = tid + 3,
    ctaid = ntid + 3,
    nctaid = ctaid + 3,
    laneid = nctaid + 3,
    warpid,
    lanemask_eq,
    lanemask_lt,
    lanemask_le,
    lanemask_gt,
    lanemask_ge,
    first_free_register,
};

/// A variable in the parameter space.
struct Slot {
    uint64_t address;
    size_t size;
};

struct Call {
    std::string_view callee;
    std::vector<Slot> arguments, results; // the caller's
};

struct Routine {
    size_t start;
    std::vector<Slot> parameters, results;
};

/// A kernel with all that it calls. Each function has one set of registers, so none may recurse.
struct Executable {
    std::vector<Instruction> instructions;
    std::vector<uint64_t> registers;
    std::vector<Call> calls;
    std::map<std::string_view, Routine> routines;
    Layout layout;
};

class Launch final : public Grid {
public:
    Launch(const Executable &executable, const Dispatch &dispatch)
        : Grid(executable.layout, dispatch, 32), executable(executable) {}

    const Executable &executable;
    std::set<const std::byte *> written_pixels;

private:
    std::unique_ptr<mock::Thread> make_thread() override;
    void join(Warp warp) override;
};

using Integer = __int128;

/// The low bits of a register, as a value of an integer type.
inline Integer extended(uint64_t bits, Type type) {
    const unsigned unused = 64 - type.bits;
    return type.kind == 's' ? Integer{static_cast<int64_t>(bits << unused) >> unused}
                            : Integer{bits << unused >> unused};
}

class Thread final : public mock::Thread {
public:
    explicit Thread(Launch &launch) : launch(launch), registers(launch.executable.registers) {}
    void start() override;
    void resume() override;
    std::string position() const override { return format("line {}", current().line); }

    const Instruction &current() const { return next[-1]; }
    uint64_t operand(size_t index) const { return registers[current().operand[index]]; }
    std::byte *locate(Space space, uint64_t address, size_t size, Access access) {
        return launch.memory.locate(space, address, size, size, access, local.data());
    }
    void wait(State reason) {
        state = reason;
        budget = 0;
    }

    Launch &launch;
    /// Above an instruction's type, a register's bits may be anything.
    std::vector<uint64_t> registers;
    const Instruction *next = nullptr;
    std::vector<const Instruction *> callers;
    bool carry = false;
    /// A hash of the branches that it took since it last met others. Threads are converged only if
    /// they agree in this, so those that part stay apart until they ask to meet.
    uint64_t path = 0;
    /// The branches that it may still take before others get a turn.
    unsigned budget = 0;
};

} // namespace mock::ptx
