#include "cuda/ptx.h"

#include <charconv>

namespace pinion::cuda {
namespace {

// Gives names, numbers and directives whole, and other characters one by one. Skips comments and
// strings. At the end it gives empty words.
class Tokenizer {
public:
    explicit Tokenizer(std::string_view text) : rest_(text) {}

    std::string_view next() {
        for (;;) {
            drop(rest_.find_first_not_of(" \t\r\n"));
            if (rest_.starts_with("//"))
                drop_through("\n");
            else if (rest_.starts_with("/*"))
                drop_through("*/");
            else if (rest_.starts_with('"'))
                drop_through("\"");
            else
                break;
        }
        const auto is_in_word = [](unsigned char c) {
            return std::isalnum(c) || c == '_' || c == '$' || c == '%';
        };
        size_t size = 1;
        if (!rest_.empty() && (rest_[0] == '.' || is_in_word(rest_[0])))
            while (size < rest_.size() && is_in_word(rest_[size]))
                ++size;
        const std::string_view word = rest_.substr(0, size);
        drop(size);
        return word;
    }

    bool skip(std::string_view wanted) {
        Tokenizer ahead = *this;
        const bool is_there = ahead.next() == wanted;
        if (is_there)
            *this = ahead;
        return is_there;
    }

    size_t next_number() { return std::strtoull(std::string(next()).c_str(), nullptr, 0); }

private:
    void drop(size_t size) { rest_.remove_prefix(std::min(size, rest_.size())); }
    void drop_through(std::string_view end) {
        drop(rest_.find(end, 1));
        drop(end.size());
    }

    std::string_view rest_;
};

// The bytes of a type such as .u32, or 0 for any other word.
size_t size_of_type(std::string_view word) {
    if (word == ".surfref" || word == ".texref" || word == ".samplerref")
        return sizeof(uint64_t);
    size_t bits = 0;
    if (word.size() > 2 && word[0] == '.' && std::string_view("bfsu").find(word[1]) != word.npos)
        std::from_chars(word.data() + 2, word.data() + word.size(), bits);
    return bits / 8;
}

// Reads from just after `.entry NAME`. Nothing for a declaration with no body.
std::optional<gpu::KernelEntry> read_entry(Tokenizer &words) {
    gpu::KernelEntry entry;
    for (std::string_view word; word != "{";) {
        word = words.next();
        if (word.empty() || word == ";")
            return std::nullopt;
        if (const size_t size = size_of_type(word)) {
            entry.add_untyped_parameter(size);
        } else if (word == "[" && !entry.parameters.empty()) {
            entry.parameters.back().size *= words.next_number();
        } else if (word == ".reqntid") {
            entry.required_local_size = {words.next_number(), 1, 1};
            for (size_t d = 1; d < 3 && words.skip(","); ++d)
                entry.required_local_size[d] = words.next_number();
        } else if (word == ".pragma") {
            words.skip(";");
        }
    }
    return entry;
}

} // namespace

std::optional<std::string_view> ptx_target(std::string_view text) {
    Tokenizer words(text);
    if (!words.skip(".version"))
        return std::nullopt;
    words.next(); // the major version
    words.next(); // the minor
    return words.skip(".target") ? std::optional(words.next()) : std::nullopt;
}

gpu::KernelList ptx_kernels(std::string_view text) {
    gpu::KernelList kernels;
    Tokenizer words(text);
    for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
        if (word != ".entry")
            continue;
        const std::string_view name = words.next();
        if (std::optional<gpu::KernelEntry> entry = read_entry(words))
            kernels.emplace(name, std::move(*entry));
    }
    return kernels;
}

} // namespace pinion::cuda
