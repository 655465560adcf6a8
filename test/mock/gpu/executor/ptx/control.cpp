// The course of one thread: branches, calls, barriers and its end.
#include "executor/print.h"
#include "executor/ptx/thread.h"

#include "support/arithmetic.h"

#include <cstring>

namespace mock::ptx {
namespace {

constexpr unsigned branches_in_turn = 256;

uint64_t read(Thread &thread, Space space, uint64_t address, size_t size) {
    uint64_t value = 0;
    std::memcpy(&value, thread.locate(space, address, size, Access::read), size);
    return value;
}

std::string text_at(Thread &thread, uint64_t address) {
    std::string text;
    while (const auto letter = static_cast<char>(read(thread, Space::generic, address++, 1)))
        text += letter;
    return text;
}

class PackedValues final : public PrintValues {
public:
    PackedValues(Thread &thread, uint64_t start) : thread_(thread), start_(start) {}

    uint64_t number(size_t size) override {
        if (++count > 32)
            throw Fault{"vprintf takes 32 values at most"};
        used_ = pinion::round_up(used_, size) + size;
        return read(thread_, Space::generic, start_ + used_ - size, size);
    }
    std::string text() override { return text_at(thread_, number(8)); }

    int count = 0;

private:
    Thread &thread_;
    uint64_t start_;
    size_t used_ = 0;
};

// By the CUDA programming guide, which also has it give the number of values.
void vprintf(Thread &thread, const Call &call) {
    const auto argument = [&](size_t index) {
        return read(thread, Space::parameter, call.arguments.at(index).address, 8);
    };
    PackedValues values(thread, argument(1));
    thread.launch.printed +=
        printed(text_at(thread, argument(0)), {"%cdiouxXpeEfgGaAs", false}, values);
    std::memcpy(thread.locate(Space::parameter, call.results.at(0).address, 4, Access::write),
                &values.count, 4);
}

// By NVIDIA's guide to PTX interoperability. It takes the message, file, line and function.
[[noreturn]] void fail_assertion(Thread &thread, const Call &call) {
    const auto argument = [&](size_t index, size_t size) {
        return read(thread, Space::parameter, call.arguments.at(index).address, size);
    };
    if (argument(4, 8) != 1)
        throw Fault{"__assertfail takes only characters of one byte"};
    throw Fault{format("{}:{}: {}: Assertion `{}` failed", text_at(thread, argument(1, 8)),
                       argument(2, 4), text_at(thread, argument(3, 8)),
                       text_at(thread, argument(0, 8))),
                assertion_failure, false};
}

void pass(Thread &thread, const std::vector<Slot> &from, const std::vector<Slot> &to) {
    if (!std::ranges::equal(from, to, {}, &Slot::size, &Slot::size))
        throw Fault{"a call does not match its function"};
    for (size_t i = 0; i < from.size(); ++i)
        std::memcpy(thread.locate(Space::parameter, to[i].address, 1, Access::write),
                    thread.locate(Space::parameter, from[i].address, 1, Access::read), to[i].size);
}

void call(Thread &thread, const Instruction &instruction) {
    const Executable &executable = thread.launch.executable;
    const Call &call = executable.calls[instruction.offset];
    if (call.callee == "vprintf")
        return vprintf(thread, call);
    if (call.callee == "__assertfail")
        fail_assertion(thread, call);
    if (std::ranges::count(thread.callers, &instruction) != 0)
        throw Fault{"the executor does not run recursion"};
    const Routine &routine = executable.routines.at(call.callee);
    pass(thread, call.arguments, routine.parameters);
    thread.callers.push_back(&instruction);
    thread.next = &executable.instructions[routine.start];
}

void leave(Thread &thread, const Instruction & /*instruction*/) {
    if (thread.callers.empty())
        return thread.wait(Thread::State::exited);
    const Executable &executable = thread.launch.executable;
    const Call &call = executable.calls[thread.callers.back()->offset];
    pass(thread, executable.routines.at(call.callee).results, call.results);
    thread.next = thread.callers.back() + 1;
    thread.callers.pop_back();
}

void branch(Thread &thread, const Instruction &instruction) {
    thread.path = thread.path * 0x9E3779B97F4A7C15 + instruction.line;
    thread.next = &thread.launch.executable.instructions[instruction.offset];
    --thread.budget;
}

// All threads must come to an aligned barrier by one and the same instruction.
void await_block(Thread &thread, const Instruction &instruction) {
    const bool is_aligned = instruction.variant != 0;
    thread.site = is_aligned ? &instruction - thread.launch.executable.instructions.data()
                             : ~thread.operand(0);
    thread.path = 0;
    thread.wait(Thread::State::at_barrier);
}

} // namespace

std::unique_ptr<mock::Thread> Launch::make_thread() {
    return std::make_unique<Thread>(*this);
}

void Thread::start() {
    for (size_t d = 0; d < 3; ++d) {
        registers[tid + d] = place.thread[d];
        registers[ntid + d] = launch.dispatch.block[d];
        registers[ctaid + d] = place.block[d];
        registers[nctaid + d] = launch.dispatch.grid[d];
    }
    const uint64_t own = uint64_t{1} << place.lane;
    std::ranges::copy(
        std::array<uint64_t, 7>{place.lane, place.warp, own, own - 1, 2 * own - 1, -2 * own, -own},
        &registers[laneid]);
    next = launch.executable.instructions.data();
    callers.clear();
    path = 0;
}

void Thread::resume() {
    for (budget = branches_in_turn; budget != 0;) {
        const Instruction &instruction = *next++;
        if ((registers[instruction.guard] & 1) != uint64_t{instruction.guard_is_negated})
            instruction.run(*this, instruction);
    }
}

void add_control_forms(Forms &forms) {
    using Same = const Instruction &;
    forms.add("bra bra.uni", "", {branch});
    forms.add("call call.uni", "", {call});
    forms.add("ret ret.uni", "", {leave});
    forms.add("exit", "", {[](Thread &thread, Same) { thread.wait(Thread::State::exited); }});
    forms.add("trap", "", {[](Thread &, Same) { throw Fault{"a trap", launch_failure, false}; }});
    forms.add("bar.sync barrier.sync.aligned", "", {await_block, 1, takes_hints, 1});
    forms.add("barrier.sync", "", {await_block, 1, takes_hints});
    forms.add("membar fence", "", {[](Thread &, Same) {}, 0, takes_hints});
}

} // namespace mock::ptx
