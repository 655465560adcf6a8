#include "emulator/host.h"

#include "support/arithmetic.h"
#include "support/text.h"

#include <pinion/kernel.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace pinion::emulator {
namespace {

namespace fs = std::filesystem;

// The application's locale may take the space between two numbers for a separator of thousands.
std::ifstream numbers_in(const fs::path &path) {
    std::ifstream file(path);
    file.imbue(std::locale::classic());
    return file;
}

// Version 2 has "quota period" in one file, and version 1 has a file for each. "max" or -1 is none.
std::optional<unsigned> quota_of(const fs::path &group) {
    long quota = 0;
    long period = 0;
    if (!(numbers_in(group / "cpu.max") >> quota >> period)) {
        numbers_in(group / "cpu.cfs_quota_us") >> quota;
        numbers_in(group / "cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0)
        return std::nullopt;
    return divide_up(static_cast<size_t>(quota), static_cast<size_t>(period));
}

} // namespace

std::optional<unsigned> cgroup_quota(const std::string &membership, const fs::path &root) {
    std::optional<unsigned> tightest;
    for (const std::string_view line : split(membership, '\n')) {
        // hierarchy:controllers:path, with no controllers in version 2
        const size_t first = line.find(':');
        const size_t second = line.find(':', first + 1);
        const std::string_view controllers = line.substr(first + 1, second - first - 1);
        if (!controllers.empty() && std::ranges::count(split(controllers, ','), "cpu") == 0)
            continue;
        for (fs::path group = fs::path(line.substr(second + 1)).relative_path();;
             group = group.parent_path()) {
            if (const auto quota = quota_of(root / controllers / group))
                tightest = std::min(*quota, tightest.value_or(*quota));
            if (group.empty())
                break;
        }
    }
    return tightest;
}

unsigned usable_cores() {
    std::array<cpu_set_t, 8> allowed{};
    const int count = sched_getaffinity(0, sizeof allowed, allowed.data()) == 0
                          ? CPU_COUNT_S(sizeof allowed, allowed.data())
                          : 1;
    std::string membership;
    std::getline(std::ifstream("/proc/self/cgroup"), membership, '\0');
    const auto cores = static_cast<unsigned>(count);
    return std::min(cores, cgroup_quota(membership, "/sys/fs/cgroup").value_or(cores));
}

std::string processor_field(std::string_view name) {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line) && !line.empty();)
        if (const size_t colon = line.find(": ");
            line.starts_with(name) && colon != std::string::npos)
            return line.substr(colon + 2);
    return "";
}

bool has_feature(std::string_view name) {
#define PINION_TEST_FEATURE(feature, macro) \
    if (name == (feature))                  \
        return __builtin_cpu_supports(feature);
    PINION_CPU_FEATURES(PINION_TEST_FEATURE)
#undef PINION_TEST_FEATURE
    return false;
}

unsigned vector_bytes() {
    return has_feature("avx512f") ? 64 : has_feature("avx") ? 32 : 16;
}

uint64_t physical_memory() {
    return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) *
           static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

} // namespace pinion::emulator
