#include "executor/ptx/outline.h"

#include "support/arithmetic.h"

#include <bit>
#include <cstring>

namespace mock::ptx {
namespace {

constexpr Type version_type{'f', 64};
constexpr double newest_version = 9.0;
constexpr size_t max_constant_size = 64 << 10;

class OutlineReader {
public:
    explicit OutlineReader(Outline &outline) : outline_(outline), cursor_(outline.tokens.data()) {}

    void read(unsigned compute_capability) {
        read_header(compute_capability);
        while (!cursor_.peek().empty()) {
            if (cursor_.peek() == ".file" || cursor_.peek() == ".pragma") {
                cursor_.skip_line();
            } else if (cursor_.accept(".section")) {
                cursor_.take();
                cursor_.skip_braces();
            } else {
                read_definition();
            }
        }
        if (outline_.layout.size_for(Owner::module) > max_constant_size)
            cursor_.fail("File uses too much global constant data");
    }

private:
    void read_header(unsigned compute_capability) {
        cursor_.expect(".version");
        version_ = std::bit_cast<double>(cursor_.number(version_type));
        if (version_ > newest_version)
            throw SyntaxError{cursor_.line(), format("Unsupported .version {}", version_),
                              ptx_too_new};
        cursor_.expect(".target");
        const std::string target(cursor_.peek());
        if (!target.starts_with("sm_") ||
            std::strtoul(&target[3], nullptr, 10) > compute_capability)
            throw SyntaxError{cursor_.line(), "the device cannot run " + target, no_binary_for_gpu};
        cursor_.skip_line();
        if (cursor_.accept(".address_size"))
            cursor_.expect("64");
    }

    void read_definition() {
        const bool is_extern = cursor_.accept(".extern");
        if (cursor_.peek() == ".visible" || cursor_.peek() == ".weak" ||
            cursor_.peek() == ".common")
            cursor_.take();
        if (cursor_.peek() == ".entry" || cursor_.peek() == ".func")
            return read_function(cursor_.take() == ".entry");

        Variable variable{cursor_.declaration()};
        const Declaration &declared = variable.declaration;
        if (declared.space == Space::global || declared.space == Space::constant) {
            if (is_extern)
                cursor_.fail(format("Unresolved extern variable '{}'", declared.name));
            place(variable);
        }
        if (outline_.functions.contains(declared.name) ||
            !outline_.variables.emplace(declared.name, variable).second)
            cursor_.fail(format("Duplicate definition of '{}'", declared.name));
        if (cursor_.accept("="))
            read_values(variable, 0);
        cursor_.expect(";");
    }

    // A global variable is aligned as asked and no better, like those of the other spaces.
    void place(Variable &variable) {
        const size_t alignment = variable.declaration.alignment;
        std::vector<std::byte> &room =
            outline_.storage.emplace_back(variable.declaration.size + 3 * alignment);
        const auto start = reinterpret_cast<uintptr_t>(room.data());
        variable.address = pinion::round_up(start, 2 * alignment) + alignment;
        variable.bytes = {&room[variable.address - start], variable.declaration.size};
        if (variable.declaration.space == Space::constant)
            variable.address = outline_.layout.add_constant(variable.bytes, alignment);
        else
            outline_.layout.add_global(variable.bytes);
    }

    // Gives the offset after them.
    size_t read_values(const Variable &variable, size_t offset) {
        if (cursor_.accept("{")) {
            do
                offset = read_values(variable, offset);
            while (cursor_.accept(","));
            cursor_.expect("}");
            return offset;
        }
        const size_t size = variable.declaration.type.bits / 8;
        const uint64_t value = read_value(variable.declaration.type);
        if (offset + size > variable.bytes.size())
            cursor_.fail(format("'{}' has too many initial values", variable.declaration.name));
        std::memcpy(&variable.bytes[offset], &value, size);
        return offset + size;
    }

    // A number, an address, or one byte of an address, as in 0xFF00(generic(table)+4).
    uint64_t read_value(Type type) {
        if (cursor_.is_at_number()) {
            const uint64_t number = cursor_.number(type);
            if (!cursor_.accept("("))
                return number;
            const uint64_t byte = (read_value(type) & number) >> std::countr_zero(number);
            cursor_.expect(")");
            return byte;
        }
        const bool is_generic =
            cursor_.peek(1) == "(" && cursor_.accept("generic") && cursor_.accept("(");
        const std::string_view name = cursor_.identifier();
        const auto found = outline_.variables.find(name);
        if (found == outline_.variables.end() || found->second.address == 0)
            cursor_.fail(format("'{}' is no global or constant variable", name));
        uint64_t address = found->second.address;
        if (is_generic) {
            cursor_.expect(")");
            address += window_of(found->second.declaration.space);
        }
        return address + (cursor_.accept("+") || cursor_.peek() == "-" ? cursor_.number() : 0);
    }

    std::vector<Declaration> read_parameters() {
        std::vector<Declaration> parameters;
        if (cursor_.accept("(") && !cursor_.accept(")")) {
            do
                parameters.push_back(cursor_.declaration());
            while (cursor_.accept(","));
            cursor_.expect(")");
        }
        return parameters;
    }

    void read_function(bool is_entry) {
        Definition function{.results = read_parameters()};
        const std::string_view name = cursor_.identifier();
        function.parameters = read_parameters();
        if (is_entry)
            function.kernel = read_kernel(name, function.parameters);
        cursor_.accept(".noreturn");
        if (!cursor_.accept(";")) {
            function.body = cursor_;
            cursor_.skip_braces();
        }
        Definition &known = outline_.functions[name];
        if (known.body || outline_.variables.contains(name) || (name == "vprintf" && function.body))
            cursor_.fail(format("Duplicate definition of '{}'", name));
        known = std::move(function);
    }

    Kernel read_kernel(std::string_view name, const std::vector<Declaration> &parameters) {
        Kernel kernel;
        size_t size = 0;
        for (const Declaration &parameter : parameters) {
            kernel.parameter_sizes.push_back(parameter.size);
            size = pinion::round_up(size, parameter.alignment) + parameter.size;
        }
        if (size > (version_ >= 8.1 ? 32764 : 4352))
            cursor_.fail(format("Entry function '{}' uses too much parameter space", name));
        while (cursor_.peek().starts_with('.')) {
            const std::string_view directive = cursor_.take();
            Size3 sizes{cursor_.number(), 1, 1};
            for (size_t d = 1; d < 3 && cursor_.accept(","); ++d)
                sizes.at(d) = cursor_.number();
            if (directive == ".reqntid")
                kernel.required_block = sizes;
            else if (directive == ".maxntid")
                kernel.max_threads = volume(sizes);
            else if (directive != ".minnctapersm" && directive != ".maxnreg")
                cursor_.fail(format("the executor does not know {}", directive));
        }
        return kernel;
    }

    Outline &outline_;
    Cursor cursor_;
    double version_ = 0;
};

} // namespace

Outline::Outline(std::string source, unsigned compute_capability)
    : text(std::move(source)), tokens(tokens_of(text)) {
    OutlineReader(*this).read(compute_capability);
}

} // namespace mock::ptx
