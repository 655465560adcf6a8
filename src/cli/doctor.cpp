#include "cli/doctor.h"

#include "cli/common.h"
#include "cli/icd.h"
#include "runtime/listing.h"
#include "support/settings.h"

#include <array>
#include <numeric>

namespace pinion::cli {
namespace {

struct Remedy {
    std::string_view plugin; // empty for any
    std::string_view symptom;
    const char *advice;
};

// The first remedy whose plugin and symptom match is shown. Packages are Debian's.
constexpr Remedy remedies[] = {
    {"", "PINION_", "correct or unset that variable"},
    {"", "llvm-spirv", "sudo apt install llvm-spirv-15"},
    {"opencl", "libOpenCL", "sudo apt install ocl-icd-libopencl1 pocl-opencl-icd"},
    {"opencl", "no platform", "sudo apt install pocl-opencl-icd, or your GPU's OpenCL driver"},
    {"cuda", "not installed", "with an NVIDIA GPU, sudo apt install nvidia-driver libcuda1"},
    {"cuda", "", "with an NVIDIA GPU, see what nvidia-smi says"},
    {"hip", "not installed", "with an AMD GPU, sudo apt install libamdhip64-5, or ROCm"},
    {"hip", "no AMD GPU", "with an AMD GPU, sudo usermod -aG render,video $USER, and log in again"},
};

void report(std::ostream &out, const std::string &subject, std::string_view plugin,
            const std::string &finding) {
    out << format("{:<12} {}\n", subject, finding);
    for (const Remedy &remedy : remedies) {
        if ((remedy.plugin.empty() || remedy.plugin == plugin) &&
            finding.find(remedy.symptom) != std::string::npos) {
            out << format("{:<12} to fix it: {}\n", "", remedy.advice);
            return;
        }
    }
}

// The kernel bypasses the cache and calls hypot, so that it tests the compiler and its maths
// library.
void run_a_kernel(pinion_device *device) {
    constexpr const char *source =
        "kernel void k(global int *x) {"
        "  x[get_global_id(0)] = round(hypot(3.f * x[get_global_id(0)],"
        "                                    4.f * x[get_global_id(0)])); }";
    std::array<int, 256> values{};
    std::iota(values.begin(), values.end(), 0);
    pinion_program *program = nullptr;
    check(pinion_build(device, source, "-pinion-no-cache", &program));
    const Owned<pinion_program> owned_program(program, pinion_program_release);
    pinion_memory *memory = nullptr;
    check(pinion_allocate(device, sizeof values, values.data(), &memory));
    const Owned<pinion_memory> owned_memory(memory, pinion_memory_release);
    const pinion_grid grid{sizeof grid, {values.size()}};
    const pinion_launch_argument argument = PINION_MEMORY(memory);
    check(pinion_run(program, "k", &grid, 1, &argument));
    check(pinion_wait(device, 30'000));
    check(pinion_read(memory, values.data(), sizeof values));
    for (size_t i = 0; i < values.size(); ++i)
        if (values[i] != static_cast<int>(5 * i))
            fail(PI_ERROR_UNKNOWN, "a kernel gave {} in place of {}", values[i], 5 * i);
}

// In the folder that an OpenCL loader would read. False if a registration is stale.
bool check_registration(std::ostream &out) {
    std::string folder = setting("OCL_ICD_VENDORS").value_or("");
    if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
        folder = setting("OPENCL_VENDOR_PATH").value_or(system_vendors_folder);
    const std::vector<Registration> registrations = registrations_in(folder);
    if (registrations.empty())
        out << format("{:<12} not registered in {}: run OpenCL programs with pinion exec, or "
                      "register with pinion icd install\n",
                      "icd", folder);
    for (const Registration &registration : registrations)
        out << format("{:<12} {}\n", "icd", describe(registration));
    return std::ranges::count(registrations, Registration::State::stale, &Registration::state) == 0;
}

} // namespace

bool run_doctor(std::ostream &out) {
    const Manager manager;
    const std::vector<std::string> problems = manager.notices;
    const runtime::Loader loader = runtime::open_loader();
    size_t working = 0;
    size_t failing = 0;
    for (size_t i = 0; const pinion_plugin *plugin = pinion_loader_get(loader.get(), i); ++i) {
        const auto [devices, reason] = runtime::list_devices(*plugin);
        if (devices.empty() || !plugin->ext) {
            report(out, plugin->name, plugin->name,
                   devices.empty()
                       ? format("{}: {}", plugin->pi ? "no device" : "not loaded", reason)
                       : "loaded, but not tried: it takes no source");
            continue;
        }
        for (const runtime::ListedDevice &listed : devices) {
            try {
                const pinion_device_info *info = nullptr;
                check(pinion_device_manager_find(manager, listed.id.c_str(), 1, &info, nullptr));
                if (!info->settings->disabled)
                    run_a_kernel(manager.open(info->id).get());
                working += !info->settings->disabled;
                out << format("{:<12} {}: {}, driver {}\n", listed.id,
                              info->settings->disabled ? "disabled in the settings" : "works",
                              info->name, info->driver);
            } catch (const Error &error) {
                report(out, listed.id, "", format("FAILS: {}", error.what()));
                ++failing;
            }
        }
    }
    for (const std::string &problem : problems)
        out << format("{:<12} {}\n", "settings", problem);
    return check_registration(out) && working != 0 && failing == 0 && problems.empty();
}

} // namespace pinion::cli
