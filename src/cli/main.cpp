// The pinion command.
#include "cli/list.h"
#include "support/error.h"

#include <CLI/CLI.hpp>

#include <iostream>

int main(int argc, char **argv) try {
    CLI::App app("Shows the compute devices that Pinion can use.", "pinion");
    app.set_version_flag("--version", PINION_VERSION);
    app.require_subcommand(1);

    bool as_json = false;
    CLI::App *ls = app.add_subcommand("ls", "List plugins and their devices, or why one has none");
    ls->add_flag("--json", as_json, "Print JSON");
    ls->callback([&] { pinion::cli::list_plugins(std::cout, as_json); });

    CLI11_PARSE(app, argc, argv);
    return std::cout.flush() ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << "pinion: " << error.what() << '\n';
    return 1;
}
