// The pinion command.
#include "cli/cache.h"
#include "cli/config.h"
#include "cli/doctor.h"
#include "cli/exec.h"
#include "cli/icd.h"
#include "cli/info.h"
#include "cli/list.h"
#include "support/command_line.h"
#include "support/error.h"

#include <iostream>

int main(int argc, char **argv) try {
    CLI::App app(
        "Runs OpenCL and SYCL programs on Pinion, and shows its devices, settings and cache.",
        "pinion");
    app.set_version_flag("--version", PINION_VERSION);
    app.require_subcommand(1);

    bool as_json = false;
    CLI::App *ls = app.add_subcommand("ls", "List plugins and their devices, or why one has none");
    ls->add_flag("--json", as_json, "Print JSON");
    ls->callback([&] { pinion::cli::list_plugins(std::cout, as_json); });

    std::string selector;
    CLI::App *info = app.add_subcommand("info", "Show one device in full");
    info->add_option("DEVICE", selector, "Such as cuda:1; by default the one that programs get");
    info->add_flag("--json", as_json, "Print JSON");
    info->callback([&] { pinion::cli::show_device(std::cout, selector, as_json); });

    bool succeeded = true;
    CLI::App *config = app.add_subcommand("config", "Show the settings, and where each is from");
    bool creates = false;
    CLI::Option *init =
        config->add_flag("--init", creates, "Write a commented file, if there is none");
    config->add_flag("--json", as_json, "Print JSON")->excludes(init);
    config->callback([&] {
        if (creates)
            pinion::cli::create_config(std::cout);
        else
            succeeded = pinion::cli::show_config(std::cout, std::cerr, as_json);
    });

    app.add_subcommand("doctor", "Say what is missing and how to get it, and try each device")
        ->callback([&] { succeeded = pinion::cli::run_doctor(std::cout); });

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

    std::string folder = pinion::cli::system_vendors_folder;
    bool force = false;
    CLI::App *icd = app.add_subcommand("icd", "Register Pinion as an OpenCL driver");
    icd->require_subcommand(1);
    icd->add_subcommand("install", "Register this installation's drivers")
        ->callback([&] { pinion::cli::install_drivers(std::cout, folder, force); })
        ->add_flag("--force", force, "Replace another installation's");
    icd->add_subcommand("uninstall", "Remove the registration")
        ->callback([&] { pinion::cli::uninstall_drivers(std::cout, folder, force); })
        ->add_flag("--force", force, "Remove another installation's too");
    icd->add_subcommand("status", "Show what is registered")->callback([&] {
        succeeded = pinion::cli::show_registrations(std::cout, folder);
    });
    for (CLI::App *action : icd->get_subcommands(nullptr))
        action->add_option("--folder", folder, "The vendors folder")->capture_default_str();

    CLI::App *exec = app.add_subcommand("exec", "Run an OpenCL or SYCL program on Pinion");
    exec->add_option("--device", selector, "Such as cuda or cuda:1; by default PINION_DEVICE");
    bool checks = false;
    exec->add_flag("--check", checks, "Report faults in its kernels; PINION_CHECK says which");
    exec->prefix_command()->footer("The program and its arguments follow, after --.");

    // CLI11 would split some arguments of the program to run, so it sees nothing after `--`.
    char **const end = argv + argc;
    char **const dashes =
        argc > 1 && exec->check_name(argv[1]) ? std::find(argv, end, std::string_view("--")) : end;
    try {
        pinion::parse_command_line(app, {argv + 1, dashes});
    } catch (const CLI::ParseError &error) {
        return app.exit(error);
    }
    if (*exec) {
        std::vector<std::string> command = exec->remaining();
        command.insert(command.end(), command.empty() && dashes != end ? dashes + 1 : dashes, end);
        return pinion::cli::execute(selector, checks, command);
    }
    return std::cout.flush() && succeeded ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << "pinion: " << error.what() << '\n';
    return 1;
}
