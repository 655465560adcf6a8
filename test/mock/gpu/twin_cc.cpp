// Stands in for pinion-cc, and also leaves the twin of each GPU image for the mocks.
//
//     twin-cc --target TARGET ... - -o -     as a plugin calls pinion-cc, which MOCK_CC names
//     twin-cc IMAGE TWIN                     registers a twin that is already built
#include "twin.h"

#include "support/build_inputs.h"
#include "support/file.h"
#include "support/process.h"
#include "support/seal.h"

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>

namespace {

void store_twin(std::string_view image, std::string_view twin) {
    const std::filesystem::path path = mock::twin_path(pinion::unseal(image).value_or(image));
    const std::string draft = pinion::format("{}.{}", path.native(), getpid());
    create_directories(path.parent_path());
    pinion::File::create(draft).write(twin);
    std::filesystem::rename(draft, path);
}

int compile(std::vector<std::string> command) {
    constexpr std::chrono::seconds limit(600);
    const std::string source(std::istreambuf_iterator<char>(std::cin), {});
    const char *compiler = std::getenv("MOCK_CC");
    command[0] = compiler ? compiler : "MOCK_CC is not set";
    const pinion::ProcessResult image = pinion::run_process(command, source, limit);
    if (image.status == 0 && command.at(1) == "--target") {
        const std::string target = std::exchange(command.at(2), "host");
        const bool has_wide_waves = target.starts_with("gfx8") || target.starts_with("gfx9");
        command.insert(command.begin() + 3, {"--sub-group-size", has_wide_waves ? "64" : "32"});
        const pinion::ProcessResult twin = pinion::run_process(command, source, limit);
        if (twin.status != 0)
            throw std::runtime_error("the twin does not build: " + twin.messages);
        store_twin(image.output, twin.output);
    }
    if (!image.report.empty())
        pinion::File(pinion::report_descriptor, "pass the report on").write(image.report);
    std::cout << image.output;
    std::cerr << image.messages;
    const int status = image.status.value_or(-1);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

} // namespace

int main(int argc, char **argv) try {
    if (argc != 3)
        return compile({argv, argv + argc});
    store_twin(pinion::File::open(argv[1]).contents(), pinion::File::open(argv[2]).contents());
    return 0;
} catch (const std::exception &error) {
    std::cerr << "twin-cc: " << error.what() << '\n';
    return 1;
}
