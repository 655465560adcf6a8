#include "compiler/resources.h"

#include "compiler/inputs.h"
#include "support/install_folders.h"
#include "support/text.h"

#include <array>

namespace pinion::compiler {
namespace {

struct Places {
    const char *bundled_name;
    const char *system_path;
};

// In the order of Resource.
constexpr std::array<Places, 4> places{{
    {"include", PINION_CLANG_HEADERS},
    {"libclc.bc", PINION_LIBCLC},
    {"ockl.bc", PINION_ROCM_LIBRARIES "/ockl.bc"},
    {"llvm-spirv", nullptr},
}};

// Our LLVM reads the bitcode of its own version and of older ones.
constexpr const char *translators = "llvm-spirv-19 llvm-spirv-18 llvm-spirv-17 llvm-spirv-16 "
                                    "llvm-spirv-15 llvm-spirv llvm-spirv-14";

} // namespace

std::string path_of(Resource resource) {
    const auto [bundled_name, system_path] = places.at(static_cast<size_t>(resource));
    std::string bundled = own_folder() / "toolchain" / bundled_name;
    inputs.add_searched(bundled);
    if (std::error_code ignored; std::filesystem::exists(bundled, ignored))
        return bundled;
    return resource == Resource::translator ? inputs.add_program(translators) : system_path;
}

std::string list_resources() {
    std::string list;
    for (size_t i = 0; i < places.size(); ++i)
        list += format("{} {}\n", places[i].bundled_name, path_of(static_cast<Resource>(i)));
    return list;
}

} // namespace pinion::compiler
