#include "executor/ptx/decoder.h"

#include <charconv>
#include <ranges>

namespace mock::ptx {
namespace {

// A register, or a variable, whose address is then a constant.
struct Symbol {
    Declaration declaration;
    uint64_t place; // the first register's index, or the address
};
using Scope = std::unordered_map<std::string_view, Symbol>;

std::optional<uint32_t> special_register(std::string_view name) {
    static const std::map<std::string_view, Register> &registers =
        *new std::map<std::string_view, Register>{{"_", sink},
                                                  {"%tid", tid},
                                                  {"%ntid", ntid},
                                                  {"%ctaid", ctaid},
                                                  {"%nctaid", nctaid},
                                                  {"%laneid", laneid},
                                                  {"%warpid", warpid},
                                                  {"%lanemask_eq", lanemask_eq},
                                                  {"%lanemask_lt", lanemask_lt},
                                                  {"%lanemask_le", lanemask_le},
                                                  {"%lanemask_gt", lanemask_gt},
                                                  {"%lanemask_ge", lanemask_ge}};
    const size_t dot = name.find('.');
    const auto found = registers.find(name.substr(0, dot));
    if (found == registers.end())
        return std::nullopt;
    return found->second + (dot == std::string_view::npos ? 0 : name.back() - 'x');
}

class Decoder {
public:
    explicit Decoder(const Outline &outline) : outline_(outline), scopes_(1) {
        made_.layout = outline.layout;
        made_.registers.assign(first_free_register, garbage);
        made_.registers[always] = 1;
    }

    Executable decode(std::string_view kernel) {
        decode_function(kernel, Owner::launch);
        for (size_t i = 0; i < made_.calls.size(); ++i) // which grows meanwhile
            if (const std::string_view callee = made_.calls[i].callee;
                callee != "vprintf" && callee != "__assertfail" && !made_.routines.contains(callee))
                decode_function(callee, Owner::thread);
        return std::move(made_);
    }

private:
    void decode_function(std::string_view name, Owner owner_of_parameters) {
        const auto found = outline_.functions.find(name);
        if (found == outline_.functions.end() || !found->second.body)
            cursor_.fail(format("Unresolved extern function '{}'", name));
        const Definition &function = found->second;
        cursor_ = function.body.value_or(cursor_);
        scopes_.emplace_back();
        Routine &routine = made_.routines[name] = {made_.instructions.size()};
        for (const Declaration &parameter : function.parameters)
            routine.parameters.push_back({declare(parameter, owner_of_parameters), parameter.size});
        for (const Declaration &result : function.results)
            routine.results.push_back({declare(result, Owner::thread), result.size});
        decode_block();
        scopes_.pop_back();
        add_instruction("ret");

        for (const auto &[index, label] : std::exchange(branches_, {})) {
            if (!labels_.contains(label))
                throw SyntaxError{made_.instructions[index].line,
                                  format("Unknown label '{}'", label)};
            made_.instructions[index].offset = labels_.at(label);
        }
        labels_.clear();
    }

    void decode_block() {
        cursor_.expect("{");
        scopes_.emplace_back();
        while (!cursor_.accept("}")) {
            if (cursor_.peek() == "{") {
                decode_block();
            } else if (cursor_.peek() == ".loc" || cursor_.peek() == ".pragma") {
                cursor_.skip_line();
            } else if (cursor_.peek().starts_with('.')) {
                decode_declarations();
            } else if (cursor_.peek(1) == ":") {
                if (!labels_.emplace(cursor_.identifier(), made_.instructions.size()).second)
                    cursor_.fail("a label is defined twice");
                cursor_.take();
            } else {
                decode_instruction();
            }
        }
        scopes_.pop_back();
    }

    void decode_declarations() {
        const Declaration first = cursor_.declaration();
        const Owner owner = first.space == Space::shared ? Owner::block : Owner::thread;
        declare(first, owner);
        while (cursor_.accept(","))
            declare(cursor_.declarator(first), owner);
        cursor_.expect(";");
    }

    uint64_t declare(const Declaration &declared, Owner owner) {
        uint64_t place = made_.registers.size();
        if (declared.space == Space::generic)
            made_.registers.resize(place + std::max<size_t>(declared.range, 1), garbage);
        else
            place = made_.layout.add(declared.space, owner, declared.size, declared.alignment);
        scopes_.back()[declared.name] = {declared, place};
        return place;
    }

    Symbol symbol_named(std::string_view name) {
        const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
        size_t number = SIZE_MAX;
        std::from_chars(stem.end(), name.end(), number);
        for (const Scope &scope : std::views::reverse(scopes_)) {
            if (const auto found = scope.find(name);
                found != scope.end() && found->second.declaration.range == 0)
                return found->second;
            if (const auto found = scope.find(stem);
                found != scope.end() && number < found->second.declaration.range)
                return {found->second.declaration, found->second.place + number};
        }
        return scopes_.front()[name] = module_variable(name);
    }

    // A shared one takes room only in the kernels that use it.
    Symbol module_variable(std::string_view name) {
        const auto found = outline_.variables.find(name);
        if (found == outline_.variables.end())
            cursor_.fail(format("Unknown symbol '{}'", name));
        const Declaration &declared = found->second.declaration;
        if (declared.space != Space::shared)
            return {declared, found->second.address};
        return {declared, declared.size == 0 ? made_.layout.dynamic_shared(declared.alignment)
                                             : made_.layout.add(Space::shared, Owner::block,
                                                                declared.size, declared.alignment)};
    }

    uint32_t constant(uint64_t value) {
        const auto [at, is_new] = constants_.emplace(value, made_.registers.size());
        if (is_new)
            made_.registers.push_back(value);
        return at->second;
    }

    Instruction &add_instruction(std::string_view opcode) {
        Instruction &instruction = made_.instructions.emplace_back();
        instruction.guard = always;
        instruction.line = cursor_.line();
        if (!Forms::decode(opcode, instruction))
            cursor_.fail(format("the executor does not know the instruction '{}'", opcode));
        return instruction;
    }

    void decode_instruction() {
        const bool is_guarded = cursor_.accept("@");
        const bool is_negated = is_guarded && cursor_.accept("!");
        const uint32_t guard = is_guarded ? symbol_named(cursor_.take()).place : uint64_t{always};
        std::string opcode(cursor_.take());
        const bool is_move = opcode.starts_with("mov.");
        const bool moves_vector = is_move && (cursor_.peek() == "{" || cursor_.peek(2) == "{");
        if (moves_vector)
            opcode.insert(4, cursor_.peek() == "{" ? "unpack." : "pack.");

        Instruction &instruction = add_instruction(opcode);
        instruction.guard = guard;
        instruction.guard_is_negated = is_negated;
        count_ = 0;
        if (opcode.starts_with("bra"))
            branches_.emplace_back(made_.instructions.size() - 1, cursor_.identifier());
        else if (opcode.starts_with("call"))
            decode_call(instruction);
        else if (cursor_.peek() != ";")
            decode_operands(instruction);
        if (moves_vector)
            instruction.width = count_ - 1;
        if (count_ != instruction.operands + instruction.width - 1U)
            cursor_.fail(format("Arguments mismatch for instruction '{}'", opcode));
        cursor_.expect(";");
    }

    void decode_call(Instruction &instruction) {
        const auto slots = [&] {
            std::vector<Slot> all;
            for (cursor_.expect("("); !cursor_.accept(")"); cursor_.accept(",")) {
                const Symbol symbol = symbol_named(cursor_.identifier());
                all.push_back({symbol.place, symbol.declaration.size});
            }
            return all;
        };
        instruction.offset = made_.calls.size();
        Call &call = made_.calls.emplace_back();
        if (cursor_.peek() == "(") {
            call.results = slots();
            cursor_.expect(",");
        }
        call.callee = cursor_.identifier();
        if (cursor_.accept(","))
            call.arguments = slots();
    }

    void decode_operands(Instruction &instruction, bool is_address = false) {
        do {
            if (cursor_.peek() == "{" || cursor_.peek() == "[") {
                const bool is_vector = cursor_.take() == "{";
                decode_operands(instruction, !is_vector);
                cursor_.expect(is_vector ? "}" : "]");
                continue;
            }
            if (count_ == instruction.operand.size())
                cursor_.fail("an instruction has too many operands");
            instruction.has_negated_operand |= cursor_.accept("!");
            instruction.operand.at(count_++) = decode_operand(instruction, is_address);
            if (cursor_.accept("|"))
                instruction.second = decode_operand(instruction, false);
        } while (cursor_.accept(","));
    }

    uint32_t decode_operand(Instruction &instruction, bool is_address) {
        if (cursor_.is_at_number())
            return constant(is_address ? cursor_.number() : cursor_.number(instruction.type));
        const std::string_view name = cursor_.take();
        if (name == "WARP_SZ")
            return constant(32);
        if (const std::optional<uint32_t> special = special_register(name))
            return *special;
        const auto [declared, place] = symbol_named(name);
        const uint64_t offset = cursor_.accept("+") ? cursor_.number() : 0;
        if (declared.space != Space::generic) {
            const bool is_generic = is_address && instruction.space == Space::generic;
            return constant(place + offset + (is_generic ? window_of(declared.space) : 0));
        }
        if (is_address) {
            instruction.offset = offset;
            instruction.has_short_address = declared.type.bits == 32;
        }
        return place;
    }

    const Outline &outline_;
    Executable made_;
    Cursor cursor_;
    std::vector<Scope> scopes_; // the first has the module's variables that are used
    std::unordered_map<uint64_t, uint32_t> constants_;
    std::unordered_map<std::string_view, size_t> labels_;
    std::vector<std::pair<size_t, std::string_view>> branches_;
    size_t count_ = 0; // of the current instruction's operands
};

} // namespace

Executable decode_kernel(const Outline &outline, std::string_view name) {
    return Decoder(outline).decode(name);
}

} // namespace mock::ptx
