// PTX as a sequence of words and marks, and the declarations and numbers that are made of them.
#pragma once

#include "executor/address_space.h"

#include <optional>

namespace mock::ptx {

/// What ptxas would refuse, or the executor does not know.
struct SyntaxError {
    unsigned line;
    std::string text;
    Result result = invalid_ptx;
};

struct Token {
    std::string_view text;
    unsigned line;
};

/// They point into the text. The last is empty.
std::vector<Token> tokens_of(std::string_view text);

struct Type {
    char kind = 0; // b, u, s or f; p for a predicate
    uint8_t bits = 0;
};
/// Of a word such as "u32", with no dot.
std::optional<Type> type_named(std::string_view word);
std::optional<Space> space_named(std::string_view word);

struct Declaration {
    std::string_view name;
    Space space = Space::generic; // for registers
    Type type;
    size_t size = 0; // 0 for an array of no stated size
    size_t alignment = 0;
    size_t range = 0; // the 5 of %r<5>
};

/// Each call throws a SyntaxError if the tokens are not what it reads.
class Cursor {
public:
    explicit Cursor(const Token *at = nullptr) : at_(at) {}

    std::string_view peek(size_t ahead = 0) const { return at_[ahead].text; }
    unsigned line() const { return at_->line; }
    std::string_view take();
    bool accept(std::string_view text);
    void expect(std::string_view text);
    void skip_line();
    /// From an opening brace to its partner.
    void skip_braces();
    [[noreturn]] void fail(const std::string &text) const;

    bool is_at_number() const;
    /// Its bits, as a value of that type.
    uint64_t number(Type type = {'u', 64});
    std::string_view identifier();
    /// From the state space to the end of the first name.
    Declaration declaration();
    /// A name that follows a comma in a declaration.
    Declaration declarator(Declaration common);

private:
    const Token *at_;
};

} // namespace mock::ptx
