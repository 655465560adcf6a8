// Parsing a program's arguments with CLI11.
#pragma once

#include <CLI/CLI.hpp>

#include <span>

namespace pinion {

/// As App::parse, which on its own reads `--name=` as `--name` and so takes the next word for the
/// value. `words` come without the program's name.
inline void parse_command_line(CLI::App &app, std::span<char *const> words) {
    std::vector<std::string> mended;
    const CLI::App *command = &app;
    const auto takes_value = [&](const std::string &name) {
        const CLI::Option *option =
            name.starts_with('-') ? command->get_option_no_throw(name) : nullptr;
        return option && option->get_items_expected_min() > 0;
    };
    auto next = words.begin();
    while (next != words.end() && std::string_view(*next) != "--") {
        const std::string word = *next;
        if (command->get_prefix_command() && !word.starts_with('-'))
            break;
        ++next;
        if (const std::string name = word.substr(0, word.size() - 1);
            word.starts_with("--") && word.ends_with('=') && takes_value(name))
            mended.insert(mended.end(), {name, ""});
        else if (takes_value(word) && next != words.end())
            mended.insert(mended.end(), {word, *next++});
        else
            mended.push_back(word);
        for (const CLI::App *inner : command->get_subcommands({}))
            command = inner->check_name(word) ? inner : command;
    }
    mended.insert(mended.end(), next, words.end());
    app.parse(std::vector(mended.rbegin(), mended.rend()));
}

} // namespace pinion
