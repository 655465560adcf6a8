#include "cli/cache.h"

#include "cli/common.h"
#include "formats/code_size.h"
#include "formats/disk_cache.h"
#include "formats/spirv.h"
#include "runtime/listing.h"
#include "support/file.h"

#include <unistd.h>

namespace pinion::cli {
namespace {

using runtime::Held;
using runtime::PluginTable;

// Builds through the plugin's table. False if the code is SPIR-V and the device takes none.
bool build(const PluginTable &pi, pi_device device, const std::string &code,
           const std::string &options) {
    const bool is_spirv = spirv::is_module(code);
    if (is_spirv && pi.text(pi.piDeviceGetInfo, device, PI_DEVICE_INFO_IL_VERSION).empty())
        return false;
    pi_context context = nullptr;
    PINION_CALL(pi, piContextCreate, nullptr, 1, &device, nullptr, nullptr, &context);
    const Held<pi_context> held_context(context, pi.piContextRelease);
    pi_program program = nullptr;
    if (is_spirv)
        PINION_CALL(pi, piProgramCreate, context, code.data(), code.size(), &program);
    else
        PINION_CALL(pi, pinionProgramCreateWithSource, context, code.c_str(), code.size(),
                    &program);
    const Held<pi_program> held_program(program, pi.piProgramRelease);
    PINION_CALL(pi, piProgramBuild, program, 1, &device, options.c_str(), nullptr, nullptr);
    return true;
}

// Builds through the device manager, which adds build options and so has a cache entry of its own.
// A disabled device is skipped.
void build_managed(const Manager &manager, const std::string &id, const std::string &bytes,
                   const std::string &options) {
    const pinion_device_info *info = nullptr;
    check(pinion_device_manager_find(manager, id.c_str(), 1, &info, nullptr));
    if (info->settings->disabled)
        return;
    const bool is_spirv = spirv::is_module(bytes);
    const pinion_code code{sizeof code, is_spirv ? nullptr : bytes.c_str(),
                           is_spirv ? bytes.data() : nullptr, bytes.size(), options.c_str()};
    pinion_program *program = nullptr;
    check(pinion_build_code(manager.open(id.c_str()).get(), &code, &program));
    pinion_program_release(program);
}

} // namespace

void show_cache(std::ostream &out, bool as_json) {
    const DiskCache cache;
    const DiskCache::Usage usage = cache.usage();
    if (as_json) {
        const Json properties{{"folder", cache.folder().native()},
                              {"entries", usage.entries},
                              {"bytes", usage.bytes},
                              {"limit", cache.limit()}};
        out << text_of(properties) << '\n';
    } else if (cache.folder().empty()) {
        out << "The cache is off: none of PINION_CACHE_DIR, XDG_CACHE_HOME and HOME is set.\n";
    } else {
        constexpr double mebibyte = 1 << 20;
        out << format("{}: {} entries, {:.1f} of {:.1f} MiB{}\n", cache.folder().native(),
                      usage.entries, static_cast<double>(usage.bytes) / mebibyte,
                      static_cast<double>(cache.limit()) / mebibyte,
                      cache.is_on() ? "" : " (off: PINION_CACHE_SIZE is 0)");
    }
}

void clear_cache(std::ostream &out) {
    const DiskCache cache;
    if (const size_t left = cache.clear().entries; left != 0)
        fail(PI_ERROR_INVALID_OPERATION, "{} entries of {} cannot be deleted: {}", left,
             cache.folder().native(),
             errno_text(access(cache.folder().c_str(), W_OK) == 0 ? EBUSY : errno));
    show_cache(out, false);
}

void warm_cache(std::ostream &out, const std::vector<std::string> &files,
                const std::string &options) {
    std::vector<std::string> codes;
    for (const std::string &file : files)
        codes.push_back(File::open(file).contents(max_code_size));
    const runtime::Loader loader = runtime::open_loader();
    const Manager manager;
    size_t failures = 0;
    for (size_t i = 0; const pinion_plugin *plugin = pinion_loader_get(loader.get(), i); ++i) {
        if (!plugin->ext)
            continue;
        const PluginTable pi(*plugin->pi, plugin->ext);
        for (const auto &[id, platform, device] : runtime::list_devices(*plugin).devices) {
            for (size_t f = 0; f < files.size(); ++f) {
                out << format("{:<12} {}: ", id, files[f]) << std::flush;
                try {
                    const bool is_built = build(pi, device, codes[f], options);
                    if (is_built)
                        build_managed(manager, id, codes[f], options);
                    out << (is_built ? "built\n" : "the device takes no SPIR-V\n");
                } catch (const Error &error) {
                    out << error.what() << '\n';
                    ++failures;
                }
            }
        }
    }
    show_cache(out, false);
    if (failures != 0)
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "{} of the builds failed", failures);
    if (const DiskCache cache; cache.usage().entries == 0)
        fail(PI_ERROR_INVALID_OPERATION, "nothing was stored; PINION_LOG=cache says why");
}

} // namespace pinion::cli
