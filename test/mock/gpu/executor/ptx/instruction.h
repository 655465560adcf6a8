// An instruction as it is run, and the table of the forms that the executor knows.
#pragma once

#include "executor/ptx/tokens.h"

#include <cfenv>
#include <unordered_map>

namespace mock::ptx {

class Thread;
struct Instruction;
using Handler = void (*)(Thread &, const Instruction &);

/// The lanes that take part in a warp's operation, each waiting at its instruction. Others are
/// null.
using Members = std::array<Thread *, 32>;
struct Outcome {
    uint64_t value;
    bool predicate = false;
};
using Collective = Outcome (*)(const Members &, const Thread &);

/// The kinds of word that an opcode may have beside those that name its form.
enum Modifiers : uint8_t {
    takes_rounding = 1,
    takes_ftz = 2,
    takes_sat = 4,
    takes_space = 8,
    takes_vector = 16,
    takes_hints = 32, // on order, scope and caches, which one thread at a time has no use for
};

struct Form {
    Handler run = nullptr;
    uint8_t operands = 0; // with one for a vector, and none for a label or a call
    uint8_t modifiers = 0;
    uint16_t variant = 0; // for the handler's own use
    Handler inner = nullptr;
    Collective collective = nullptr;
};

struct Instruction : Form {
    /// Each is a register, since constants have registers too. A vector gives one for each element.
    std::array<uint32_t, 10> operand{};
    uint32_t second = 0; // the p of d|p
    uint32_t guard = 0;
    bool guard_is_negated = false;
    bool has_negated_operand = false;
    bool flushes = false;
    bool saturates = false;
    bool rounds_to_integer = false;
    bool has_short_address = false;
    uint8_t width = 1;
    Space space = Space::generic;
    Type type;        // the last in the opcode, which is that of the sources
    Type result_type; // the first
    int rounding = FE_TONEAREST;
    uint64_t offset = 0; // of an address, or the number of a target or a call
    unsigned line = 0;
};

class Forms {
public:
    /// `names` and `types` are lists with spaces between. Each pair is a form, such as mul.lo.s32.
    void add(std::string_view names, std::string_view types, const Form &form);
    /// Sets all that an opcode decides. False if it is unknown.
    static bool decode(std::string_view opcode, Instruction &instruction);

private:
    std::unordered_map<std::string, Form> forms_;
};

void add_integer_forms(Forms &forms);
void add_real_forms(Forms &forms);
void add_conversion_forms(Forms &forms);
void add_memory_forms(Forms &forms);
void add_control_forms(Forms &forms);
void add_warp_forms(Forms &forms);

} // namespace mock::ptx
