#include "executor/ptx/tokens.h"

#include <bit>
#include <charconv>

namespace mock::ptx {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_letter(char c) {
    return (c | 32) >= 'a' && (c | 32) <= 'z';
}

bool may_follow(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '$';
}

// An opcode keeps its dots, as in ld.L1::evict_last.u8. A directive ends at the next.
size_t length_of_word(std::string_view text) {
    size_t length = 1;
    while (length < text.size()) {
        if (text.substr(length).starts_with("::"))
            length += 2;
        else if (may_follow(text[length]) || (text[length] == '.' && text[0] != '.'))
            ++length;
        else
            break;
    }
    return length;
}

template <class Number, class... Base>
std::optional<Number> parsed(std::string_view text, Base... base) {
    Number value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

uint64_t bits_of(double value, Type type) {
    return type.bits == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                           : std::bit_cast<uint64_t>(value);
}

std::optional<uint64_t> value_of(std::string_view text, Type type) {
    const char radix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 32) : '\0';
    if (radix == 'f' || radix == 'd') {
        const std::optional<uint64_t> bits = parsed<uint64_t>(text.substr(2), 16);
        if (!bits || type.kind != 'f' || type.bits == (radix == 'f' ? 32 : 64))
            return bits;
        return bits_of(radix == 'f' ? std::bit_cast<float>(static_cast<uint32_t>(*bits))
                                    : std::bit_cast<double>(*bits),
                       type);
    }
    if (text.find('.') != std::string_view::npos) {
        const std::optional<double> real = parsed<double>(text);
        return real ? std::optional(bits_of(*real, type)) : std::nullopt;
    }
    text.remove_suffix(text.ends_with('U') ? 1 : 0);
    return radix == 'x' ? parsed<uint64_t>(text.substr(2), 16)
                        : parsed<uint64_t>(text, text[0] == '0' ? 8 : 10);
}

} // namespace

std::vector<Token> tokens_of(std::string_view text) {
    std::vector<Token> tokens;
    unsigned line = 1;
    while (!text.empty()) {
        const char first = text[0];
        const auto up_to = [&](std::string_view end) {
            return std::min(text.find(end, 1), text.size() - end.size()) + end.size();
        };
        const bool is_comment = text.starts_with("//") || text.starts_with("/*");
        const bool is_word = may_follow(first) || first == '%' || first == '.';
        const std::string_view token =
            text.substr(0, is_comment     ? up_to(text[1] == '/' ? "\n" : "*/")
                           : first == '"' ? up_to("\"")
                           : is_word      ? length_of_word(text)
                                          : 1);
        if (static_cast<unsigned char>(first) >= 0x80)
            throw SyntaxError{line, "a character is not ASCII"};
        if (!is_comment && first > ' ')
            tokens.push_back({token, line});
        line += std::ranges::count(token, '\n');
        text.remove_prefix(token.size());
    }
    tokens.push_back({{}, tokens.empty() ? 1 : tokens.back().line});
    return tokens;
}

std::optional<Type> type_named(std::string_view word) {
    if (word == "pred")
        return Type{'p', 1};
    if (word == "f16x2")
        return Type{'b', 32};
    const std::optional<uint8_t> bits = word.empty() ? 0 : parsed<uint8_t>(word.substr(1), 10);
    if (!bits || *bits < 8 || *bits > 64 || !std::has_single_bit(*bits) ||
        std::string_view("busf").find(word[0]) == std::string_view::npos)
        return std::nullopt;
    return Type{word[0], *bits};
}

std::optional<Space> space_named(std::string_view word) {
    static const auto &spaces = *new std::map<std::string_view, Space>{
        {"global", Space::global},  {"shared", Space::shared}, {"shared::cta", Space::shared},
        {"const", Space::constant}, {"local", Space::local},   {"param", Space::parameter}};
    const auto found = spaces.find(word);
    return found == spaces.end() ? std::nullopt : std::optional(found->second);
}

std::string_view Cursor::take() {
    if (peek().empty())
        fail("Parsing error: the text ends too soon");
    return at_++->text;
}

bool Cursor::accept(std::string_view text) {
    return peek() == text && !take().empty();
}

void Cursor::expect(std::string_view text) {
    if (!accept(text))
        fail(format("Parsing error near '{}': expected '{}'", peek(), text));
}

void Cursor::skip_line() {
    for (const unsigned first = line(); line() == first && !peek().empty();)
        take();
}

void Cursor::skip_braces() {
    expect("{");
    for (int depth = 1; depth != 0;) {
        const std::string_view text = take();
        depth += (text == "{") - (text == "}");
    }
}

void Cursor::fail(const std::string &text) const {
    throw SyntaxError{line(), text};
}

bool Cursor::is_at_number() const {
    return peek() == "-" || (!peek().empty() && is_digit(peek()[0]));
}

uint64_t Cursor::number(Type type) {
    if (accept("-"))
        return type.kind == 'f' ? number(type) ^ uint64_t { 1 } << (type.bits - 1) : -number(type);
    const std::string_view text = take();
    const std::optional<uint64_t> value = value_of(text, type);
    if (!value)
        fail(format("Parsing error near '{}': expected a number", text));
    return *value;
}

std::string_view Cursor::identifier() {
    const std::string_view name = take();
    const bool has_prefix = name.size() > 1 && (name[0] == '_' || name[0] == '$' || name[0] == '%');
    if (!(is_letter(name[0]) || has_prefix) || !std::ranges::all_of(name.substr(1), may_follow) ||
        name == "WARP_SZ")
        fail(format("Parsing error near '{}': expected a name", name));
    return name;
}

Declaration Cursor::declaration() {
    Declaration common;
    if (!accept(".reg")) {
        const std::optional<Space> space = space_named(peek().substr(peek().empty() ? 0 : 1));
        if (!space)
            fail(format("Parsing error near '{}': expected a declaration", peek()));
        common.space = *space;
        take();
    }
    for (bool is_of_pointee = false; peek().starts_with('.');) {
        const std::string_view word = take().substr(1);
        if (const std::optional<Type> type = type_named(word))
            common.type = *type;
        else if (word == "align" && is_of_pointee)
            number();
        else if (word == "align")
            common.alignment = number();
        else if (word == "ptr" || (is_of_pointee && space_named(word)))
            is_of_pointee = true;
        else
            fail(format("the executor does not know .{} in a declaration", word));
    }
    if (common.type.bits == 0)
        fail("a declaration has no type");
    common.alignment = std::max<size_t>(common.alignment, common.type.bits / 8);
    return declarator(common);
}

Declaration Cursor::declarator(Declaration common) {
    common.name = identifier();
    common.size = common.type.bits / 8;
    common.range = 0;
    if (accept("<")) {
        common.range = number();
        expect(">");
    }
    while (accept("[")) {
        common.size *= peek() == "]" ? 0 : number();
        expect("]");
    }
    return common;
}

} // namespace mock::ptx
