#include "emulator/checks/faults.h"

#include "support/file.h"
#include "support/settings.h"

#include <cxxabi.h>
#include <fcntl.h>

namespace pinion::emulator {
namespace {

// The last error has room for this, and for what the layers above put before it.
constexpr size_t message_size = 1600;

std::string place_of(const CheckPlan::Location &location) {
    const std::string column = location.column != 0 ? format(":{}", location.column) : "";
    return format("{}:{}{} in {}", location.file, location.line, column, location.function);
}

// SYCL names a kernel after a C++ type.
std::string readable(const char *kernel) {
    constexpr std::string_view type_name = "_ZTS";
    if (!std::string_view(kernel).starts_with(type_name))
        return kernel;
    const std::unique_ptr<char, decltype(&std::free)> type(
        abi::__cxa_demangle(kernel + type_name.size(), nullptr, nullptr, nullptr), std::free);
    return format("{:.200}", type ? type.get() : kernel);
}

void append_to_log(const std::string &text) {
    if (const std::optional<std::string> path = setting("PINION_CHECK_LOG"))
        File(open(path->c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666),
             format("open {} (PINION_CHECK_LOG)", *path))
            .write(text);
}

} // namespace

size_t Faults::linear_id_of(const core::Size3 &item) const {
    const core::Grid &grid = launch_.grid;
    size_t id = 0;
    for (size_t d = 3; d-- > 0;)
        id = id * grid.global[d] + item[d] - grid.offset[d];
    return id;
}

void Faults::end_group() {
    for (auto &[key, entry] : entries_)
        if (!entry.in_this_group.empty())
            entry.in_this_group.clear();
}

// The lowest work-item stands for all, so that the report does not depend on the threads.
void Faults::merge(Faults &&other) {
    for (auto &[key, entry] : std::move(other).entries_) {
        const auto [known, is_new] = entries_.try_emplace(key);
        const size_t count = known->second.item_count + entry.item_count;
        if (is_new || entry.first_item < known->second.first_item)
            known->second = std::move(entry);
        known->second.item_count = count;
    }
}

std::string Faults::name_item(const core::Size3 &item) const {
    const core::Grid &grid = launch_.grid;
    const auto coordinates = [&](auto of) {
        std::vector<std::string> parts;
        for (size_t d = 0; d < grid.dimensions; ++d)
            parts.push_back(std::to_string(of(d)));
        return parts.size() == 1 ? parts[0] : format("({})", join(parts, ", "));
    };
    std::string name = "work-item " + coordinates([&](size_t d) { return item[d]; });
    if (launch_.kernel.flags & PINION_KERNEL_IGNORES_GROUPS && !grid.has_local_size())
        return name;
    const core::Size3 &size = grid.has_local_size() ? grid.local : launch_.tile;
    return format("{} (local ID {} in group {})", name,
                  coordinates([&](size_t d) { return (item[d] - grid.offset[d]) % size[d]; }),
                  coordinates([&](size_t d) { return (item[d] - grid.offset[d]) / size[d]; }));
}

std::string Faults::text_of(const Entry &entry, const CheckedCode &code) const {
    const std::vector<CheckPlan::Location> &locations = code.plan.locations;
    std::string text =
        format("kernel '{}': {}\n", readable(launch_.kernel.name), entry.fault.summary);
    for (const auto &[action, site, item] : entry.fault.sides) {
        uint32_t at = code.kernel.sites[site].location;
        text += format("  {}{}at {}{}\n", action, action.empty() ? "" : " ",
                       at == CheckPlan::none ? "an unknown line (compile with -g)"
                                             : place_of(locations[at]),
                       item ? ", by " + name_item(*item) : "");
        if (at == CheckPlan::none)
            continue;
        if (!locations[at].text.empty())
            text += format("      {}\n", locations[at].text);
        while ((at = locations[at].caller) != CheckPlan::none)
            text += format("    called from {}\n", place_of(locations[at]));
    }
    if (entry.item_count > 1)
        text += format("  {} work-items had this fault\n", entry.item_count);
    return text;
}

std::string Faults::report(const CheckedCode &code) const {
    std::vector<const std::pair<const FaultKey, Entry> *> ordered;
    for (const auto &entry : entries_)
        ordered.push_back(&entry);
    std::ranges::sort(ordered, {}, [](const auto *one) {
        return std::pair(one->second.first_item, one->second.rank);
    });
    std::string message;
    std::string unseen;
    size_t left_out = 0;
    for (const auto *one : ordered) {
        const std::string text = text_of(one->second, code);
        if (code.is_first_report(one->first))
            unseen += text;
        if (left_out == 0 && (message.empty() || message.size() + text.size() <= message_size))
            message += text;
        else
            ++left_out;
    }
    if (left_out != 0)
        message += format("and {} more; PINION_CHECK_LOG names a file that gets all\n", left_out);
    try {
        if (!unseen.empty())
            append_to_log(unseen);
    } catch (const Error &error) {
        message += error.what();
    }
    return std::string(trimmed(message));
}

} // namespace pinion::emulator
