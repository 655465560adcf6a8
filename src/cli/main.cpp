// The pinion command.
#include "cli/cache.h"
#include "cli/list.h"
#include "support/error.h"

#include <CLI/CLI.hpp>

#include <iostream>

int main(int argc, char **argv) try {
    CLI::App app("Shows Pinion's devices, and looks after its kernel cache.", "pinion");
    app.set_version_flag("--version", PINION_VERSION);
    app.require_subcommand(1);

    bool as_json = false;
    CLI::App *ls = app.add_subcommand("ls", "List plugins and their devices, or why one has none");
    ls->add_flag("--json", as_json, "Print JSON");
    ls->callback([&] { pinion::cli::list_plugins(std::cout, as_json); });

    CLI::App *cache = app.add_subcommand("cache", "Show the kernel cache");
    cache->add_flag("--json", as_json, "Print JSON");
    cache->require_subcommand(0, 1);
    cache->callback([&] {
        if (cache->get_subcommands().empty())
            pinion::cli::show_cache(std::cout, as_json);
    });
    cache->add_subcommand("clear", "Delete its entries")->callback([] {
        pinion::cli::clear_cache(std::cout);
    });

    std::vector<std::string> files;
    std::string options;
    CLI::App *warm = cache->add_subcommand("warm", "Build files on every device");
    warm->add_option("FILE", files, "OpenCL C or SPIR-V")->required();
    warm->add_option("--options", options, "The build options that the application will use");
    warm->callback([&] { pinion::cli::warm_cache(std::cout, files, options); });

    CLI11_PARSE(app, argc, argv);
    return std::cout.flush() ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << "pinion: " << error.what() << '\n';
    return 1;
}
