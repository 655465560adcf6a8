#include "executor/ptx/instruction.h"

#include <set>

namespace mock::ptx {
namespace {

// Gives the kind of the modifier, or 0 for a word that is none.
unsigned apply_modifier(std::string_view word, Instruction &instruction) {
    static const auto &roundings = *new std::map<std::string_view, int>{
        {"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rm", FE_DOWNWARD}, {"rp", FE_UPWARD}};
    static const auto &hints = *new std::set<std::string_view>{
        "weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc", "cta", "gpu", "gl",
        "sys",  "nc",       "ca",      "cg",      "cs",      "cv",      "lu", "wb",  "wt"};
    if (const auto found = roundings.find(word.substr(0, 2));
        found != roundings.end() && (word.size() == 2 || word.substr(2) == "i")) {
        instruction.rounding = found->second;
        instruction.rounds_to_integer = word.size() == 3;
        return takes_rounding;
    }
    if (const std::optional<Space> space = space_named(word))
        return instruction.space = *space, takes_space;
    if (word == "v2" || word == "v4")
        return instruction.width = word[1] - '0', takes_vector;
    if (word == "ftz")
        return instruction.flushes = true, takes_ftz;
    if (word == "sat")
        return instruction.saturates = true, takes_sat;
    return hints.contains(word) || word.starts_with("L1::") || word.starts_with("L2::")
               ? takes_hints
               : 0;
}

void with_rounding(Thread &thread, const Instruction &instruction) {
    std::fesetround(instruction.rounding);
    instruction.inner(thread, instruction);
    std::fesetround(FE_TONEAREST);
}

} // namespace

void Forms::add(std::string_view names, std::string_view types, const Form &form) {
    for (const std::string_view name : pinion::split(names, ' ')) {
        for (const std::string_view type : pinion::split(types, ' '))
            forms_[format("{}.{}", name, type)] = form;
        if (types.empty())
            forms_[std::string(name)] = form;
    }
}

bool Forms::decode(std::string_view opcode, Instruction &instruction) {
    static const Forms &known = []() -> Forms & {
        auto *all = new Forms; // outlives the exit handlers that launch kernels
        for (const auto add : {add_integer_forms, add_real_forms, add_conversion_forms,
                               add_memory_forms, add_control_forms, add_warp_forms})
            add(*all);
        return *all;
    }();

    std::string name;
    unsigned modifiers = 0;
    for (const std::string_view word : pinion::split(opcode, '.')) {
        if (const unsigned kind = name.empty() ? 0 : apply_modifier(word, instruction)) {
            modifiers |= kind;
            continue;
        }
        name.append(name.empty() ? "" : ".").append(word);
        if (const std::optional<Type> type = type_named(word)) {
            instruction.result_type = instruction.type.bits == 0 ? *type : instruction.result_type;
            instruction.type = *type;
        }
    }
    const auto found = known.forms_.find(name);
    if (found == known.forms_.end() || (modifiers & ~found->second.modifiers) != 0)
        return false;
    static_cast<Form &>(instruction) = found->second;
    if (instruction.rounding != FE_TONEAREST)
        instruction.inner = std::exchange(instruction.run, with_rounding);
    return true;
}

} // namespace mock::ptx
