#include "formats/spirv_check.h"

#include "support/error.h"

#include <algorithm>
#include <utility>

namespace pinion::spirv {
namespace {

template <class... Args>
[[noreturn]] void fail_malformed(fmt::format_string<Args...> pattern, Args &&...arguments) {
    fail(PI_ERROR_INVALID_BINARY, "the SPIR-V is cut short or damaged: {}",
         format_erased(pattern, fmt::make_format_args(arguments...)));
}

// Whether an instruction starts with a result type and a result ID. This knows core SPIR-V's
// constants, memory accesses, composites, conversions and arithmetic.
bool has_typed_result(uint16_t opcode) {
    constexpr std::pair<uint16_t, uint16_t> ranges[] = {{1, 1},   {12, 12}, {41, 55},  {57, 61},
                                                        {65, 70}, {77, 98}, {100, 205}};
    return opcode == op_phi || std::ranges::any_of(ranges, [&](const auto &range) {
               return opcode >= range.first && opcode <= range.second;
           });
}

class Structure {
public:
    explicit Structure(const Module &module) : ids_(module.id_bound()) {
        for (const Instruction &instruction : module.instructions())
            read(instruction);
        if (is_in_function_)
            fail_malformed("its last function has no end");
        if (memory_models_ != 1)
            fail_malformed("it has {} memory models", memory_models_);
        for (const auto &[id, wanted, noun] : uses_)
            if (const Id &found = entry(id);
                wanted == any ? !found.may_be_defined : found.opcode != wanted)
                fail_malformed("it refers to the {} %{}, which it does not define", noun, id);
        // A library truncated before its first OpName has no dangling reference. Only the ID bound
        // in its header shows that something is missing.
        if (!has_contents_ && defined_count_ + 1 < ids_.size())
            fail_malformed("it has no function or variable, and only {} of its {} IDs",
                           defined_count_, ids_.size() - 1);
    }

private:
    static constexpr uint16_t any = 0;

    struct Id {
        uint16_t opcode = any; // of the defining instruction, if `read` knows that opcode
        bool may_be_defined = false;
    };
    struct Use {
        uint32_t id;
        uint16_t opcode;
        const char *noun;
    };

    void read(const Instruction &at) {
        if (at.opcode == op_label || at.opcode == op_string || at.opcode == op_ext_inst_import ||
            is_type(at.opcode)) {
            define(at[0], at.opcode);
        } else if (has_typed_result(at.opcode)) {
            if (!entry(at[0]).may_be_defined)
                fail_malformed("%{} comes before its type %{}", at[1], at[0]);
            define(at[1], at.opcode);
        }
        switch (at.opcode) {
        case op_memory_model: ++memory_models_; break;
        case op_entry_point:
            require_text(at, 2);
            return uses_.push_back({at[1], op_function, "kernel"});
        case op_name: require_text(at, 1); [[fallthrough]];
        case op_decorate: return uses_.push_back({at[0], any, "ID"});
        case op_string:
        case op_ext_inst_import: return require_text(at, 1);
        case op_extension: return require_text(at, 0);
        case op_variable: has_contents_ = true; break;
        case op_function:
            if (std::exchange(is_in_function_, true))
                fail_malformed("the function %{} starts inside another", at[1]);
            has_contents_ = true;
            return uses_.push_back({at[3], op_type_function, "function type"});
        case op_function_end:
            if (!std::exchange(is_in_function_, false))
                fail_malformed("a function ends that has not begun");
            break;
        case op_label:
            if (!is_in_function_)
                fail_malformed("the block %{} is in no function", at[0]);
            break;
        case op_function_call: return uses_.push_back({at[2], op_function, "function"});
        case op_branch: return uses_.push_back({at[0], op_label, "block"});
        case op_branch_conditional:
            uses_.push_back({at[1], op_label, "block"});
            return uses_.push_back({at[2], op_label, "block"});
        default: note_possible_results(at);
        }
    }

    Id &entry(uint32_t id) {
        if (id == 0 || id >= ids_.size())
            fail_malformed("it has the ID %{}, but the header's bound is {}", id, ids_.size());
        return ids_[id];
    }

    // DPC++ defines some IDs twice under -g, and drivers take that.
    void define(uint32_t id, uint16_t opcode) {
        entry(id) = {opcode, true};
        ++defined_count_;
    }

    // Extensions add instructions, but a result is always the first or the second operand.
    void note_possible_results(const Instruction &at) {
        if (at.opcode <= op_spec_constant)
            return;
        for (const uint32_t word : at.operands.first(std::min<size_t>(at.operands.size(), 2)))
            if (word < ids_.size())
                ids_[word].may_be_defined = true;
    }

    static void require_text(const Instruction &at, size_t index) {
        if (index + at.text(index).size() / sizeof(uint32_t) >= at.operands.size())
            fail_malformed("the text of an instruction with opcode {} has no end", at.opcode);
    }

    std::vector<Id> ids_;
    std::vector<Use> uses_; // checked at the end, since they may come before the definitions
    size_t defined_count_ = 0;
    size_t memory_models_ = 0;
    bool is_in_function_ = false;
    bool has_contents_ = false;
};

} // namespace

void check_structure(const Module &module) {
    constexpr uint32_t minor_version_mask = 0xFF00;
    if ((module.version() & ~minor_version_mask) != 0x10000)
        fail_malformed("its version, {:#x}, is not 1.x", module.version());
    const Structure checked(module);
}

} // namespace pinion::spirv
