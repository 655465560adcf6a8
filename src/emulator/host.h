// What the emulator needs to know about the machine that it runs on.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace pinion::emulator {

/// The cores that this process can keep busy: its affinity, capped by its cgroups' quotas.
unsigned usable_cores();

/// The tightest CPU quota, in cores and rounded up, on a process whose /proc/self/cgroup reads
/// `membership`. `root` is where cgroups are mounted.
std::optional<unsigned> cgroup_quota(const std::string &membership,
                                     const std::filesystem::path &root);

/// A field of /proc/cpuinfo, or "".
std::string processor_field(std::string_view name);
/// Whether the processor has one of the features of kernel.h. False for any other name.
bool has_feature(std::string_view name);
unsigned vector_bytes();

uint64_t physical_memory();

} // namespace pinion::emulator
