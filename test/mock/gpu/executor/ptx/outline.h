// The top level of a PTX module: its variables, and where each function's body starts.
#pragma once

#include "executor/ptx/tokens.h"

#include <deque>

namespace mock::ptx {

struct Variable {
    Declaration declaration;
    /// A global or constant variable has these, and one address in all kernels.
    std::span<std::byte> bytes;
    uint64_t address = 0;
};

struct Definition {
    std::vector<Declaration> parameters, results;
    std::optional<Cursor> body;
    std::optional<Kernel> kernel;
};

/// It points into itself, and so stays where it is made.
struct Outline {
    /// Throws a SyntaxError, or the result for a version or a target that is too new.
    Outline(std::string source, unsigned compute_capability);
    Outline(const Outline &) = delete;

    std::string text;
    std::vector<Token> tokens;
    std::map<std::string_view, Variable> variables;
    std::map<std::string_view, Definition> functions;
    std::deque<std::vector<std::byte>> storage;
    Layout layout;
};

} // namespace mock::ptx
