#include "core/programs/source_scan.h"

#include "formats/build_inputs.h"
#include "formats/code_size.h"
#include "support/file.h"
#include "support/log.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace pinion::core {
namespace {

namespace fs = std::filesystem;
using std::string_view;

constexpr string_view spaces = " \t\f\v\r\n";
constexpr string_view outside_macros[] = {"__DATE__",      "__TIME__",           "__TIMESTAMP__",
                                          "__has_include", "__has_include_next", "__has_embed"};

[[noreturn]] void give_up(string_view reason) {
    fail(PI_ERROR_UNSUPPORTED_FEATURE, "{}", reason);
}

bool contains(string_view text, string_view part) {
    return text.find(part) != string_view::npos;
}

bool is_in_word(char c) {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// Compilers allow white space between the backslash and the end of its line.
std::string with_lines_joined(string_view text) {
    if (contains(text, "?\?/") || contains(text, "?\?=") || contains(text, "?\?'"))
        give_up("the source has trigraphs");
    std::string joined;
    for (size_t at = 0; at < text.size(); ++at) {
        const size_t end = text[at] == '\\' ? text.find_first_not_of(" \t\f\v", at + 1) : at;
        if (end != at && end < text.size() && (text[end] == '\r' || text[end] == '\n'))
            at = text.substr(end, 2) == "\r\n" ? end + 1 : end;
        else
            joined += text[at] == '\r' ? '\n' : text[at];
    }
    return joined;
}

// Takes a preprocessing token off the front, and the white space and comments before it. A header's
// name keeps its delimiters. Empty at the end of the text.
string_view take_token(string_view &text, bool expects_header) {
    const auto take = [&](size_t size) {
        const string_view taken = text.substr(0, size);
        text.remove_prefix(taken.size());
        return taken;
    };
    for (take(text.find_first_not_of(spaces)); text.starts_with("//") || text.starts_with("/*");
         take(text.find_first_not_of(spaces))) {
        const string_view end = take(2) == "//" ? "\n" : "*/";
        take(text.find(end));
        take(end.size());
    }
    if (expects_header && (text.starts_with('<') || text.starts_with('"')))
        return take(text.find_first_of(text[0] == '<' ? ">\n" : "\"\n", 1) + 1);
    if (text.starts_with('"') || text.starts_with('\'')) {
        size_t size = 1;
        while (size < text.size() && text[size] != text[0] && text[size] != '\n')
            size += text[size] == '\\' ? 2 : 1;
        return take(size + 1);
    }
    if (text.starts_with("%:"))
        return take(2), "#";
    const auto word =
        static_cast<size_t>(std::ranges::find_if_not(text, is_in_word) - text.begin());
    if (word != 0 && text.substr(word - 1, 2) == "R\"")
        give_up("the source may have raw strings");
    return take(std::max<size_t>(word, 1));
}

// Splits options at white space. Double quotes are the only quoting that all drivers agree on.
std::vector<std::string> words_of(string_view options) {
    std::vector<std::string> words(1);
    bool is_quoted = false;
    for (const char c : options) {
        if (c == '"')
            is_quoted = !is_quoted;
        else if (is_quoted || spaces.find(c) == string_view::npos)
            words.back() += c;
        else
            words.emplace_back();
    }
    std::erase(words, "");
    return words;
}

class Scan {
public:
    Scan(const Code &code, const std::string &options) : given_(code.headers) {
        read_options(options);
        read_text(code.bytes, "");
        for (const auto &[name, text] : given_)
            read_text(text, "");
        while (!unread_.empty()) {
            const auto [text, folder] = std::move(unread_.back());
            unread_.pop_back();
            read_text(text, folder);
        }
        for (const string_view macro : outside_macros)
            if (can_spell(macro))
                give_up(format("the source may use {}", macro));
    }

    const BuildInputs &inputs() const { return inputs_; }

private:
    void read_options(const std::string &options) {
        are_folders_known_ = options.find_first_of("'\\") == std::string::npos;
        const std::vector<std::string> words = words_of(options);
        for (auto word = words.begin(); word != words.end(); ++word) {
            const string_view flag = string_view(*word).substr(0, 2);
            if (flag == "-I" || flag == "-D" || flag == "-U") {
                const std::string value =
                    *word == flag && word + 1 != words.end() ? *++word : word->substr(2);
                if (flag == "-I")
                    folders_.emplace_back(value);
                else
                    read_text(value, "");
            } else if (word->starts_with('@') || contains(*word, "include") ||
                       contains(*word, "imacros")) {
                give_up(format("option {} may name a file", *word));
            } else if (!word->starts_with("-cl-") && flag != "-w" && flag != "-W" && flag != "-g" &&
                       flag != "-O") {
                are_folders_known_ = false;
            }
        }
    }

    void read_text(string_view raw, const fs::path &folder) {
        const std::string joined = with_lines_joined(raw);
        string_view text = joined;
        for (string_view last, token; !(token = take_token(text, false)).empty(); last = token) {
            pastes_ |= last == "#" && token == "#";
            if (last == "#" && (token == "include" || token == "include_next" ||
                                token == "import" || token == "embed"))
                follow(take_token(text, true), folder);
            else if (std::ranges::any_of(outside_macros,
                                         [&](string_view macro) { return contains(macro, token); }))
                parts_of_macros_.emplace(token);
        }
    }

    // Records the header in every folder that has it, because each driver searches in its own
    // order.
    void follow(string_view header, const fs::path &own_folder) {
        if (header.size() < 3 || (!header.ends_with('>') && !header.ends_with('"')))
            give_up("a macro names a header");
        if (!are_folders_known_)
            give_up("the options may change where headers are found");
        const std::string name(header.substr(1, header.size() - 2));
        bool is_found = read_file(own_folder / name) || given_.contains(name);
        for (const fs::path &folder : folders_)
            is_found |= read_file(folder / name);
        if (!is_found)
            give_up(format("header {} is in no known folder", header));
    }

    bool read_file(const fs::path &path) {
        inputs_.add_searched(path);
        std::error_code error;
        const fs::file_status status = fs::status(path, error);
        if (!exists(status) || is_directory(status))
            return false;
        if (!is_regular_file(status))
            give_up(format("{} is not a plain file", path.native()));
        std::string text = File::open(path).contents(max_code_size);
        inputs_.add_read(path, text);
        if (seen_.insert(fs::canonical(("." / path).parent_path(), error) / path.filename()).second)
            unread_.emplace_back(std::move(text), path.parent_path());
        return true;
    }

    // Whether `name` is a token of the source, or the ## operator could paste it together from
    // several.
    bool can_spell(string_view name) const {
        return std::ranges::any_of(parts_of_macros_, [&](const std::string &part) {
            return name == part ||
                   (pastes_ && name.starts_with(part) && can_spell(name.substr(part.size())));
        });
    }

    const Headers &given_;
    std::vector<fs::path> folders_{""}; // PoCL searches the working folder unasked
    bool are_folders_known_ = true;
    BuildInputs inputs_;
    std::set<fs::path> seen_;
    std::vector<std::pair<std::string, fs::path>> unread_; // a header's text, and its folder
    std::set<std::string> parts_of_macros_;
    bool pastes_ = false;
};

} // namespace

std::optional<std::string> scan_source(const Code &code, const std::string &options) try {
    return Scan(code, options).inputs().serialized();
} catch (const Error &error) {
    log("cache", "the build's inputs are unknown: {}", error.what());
    return std::nullopt;
}

} // namespace pinion::core
