#include "runtime/settings/device_settings.h"

#include "runtime/settings/toml.h"
#include "support/text.h"

namespace pinion::runtime {

const std::vector<SettingField> &setting_fields() {
    using Values = SettingField::Values;
    static const auto &all = *new std::vector<SettingField>{
        {"disabled", &Values::disabled, false, "Never use the device."},
        {"headroom_mib", &Values::headroom_mib, 256U, "Memory to leave to other programs, in MiB.",
         0, 1 << 30},
        {"pinned_transfers", &Values::pinned_transfers, false,
         "Take reads and writes that wait through pinned memory."},
        {"round_up_width", &Values::round_up_width, 16U,
         "What a grid's width is rounded up to, if its kernel allows that.", 1, 1024},
        {"round_up_height", &Values::round_up_height, 16U, "The same for its height.", 1, 1024},
        {"event_limit", &Values::event_limit, 128U,
         "Commands in flight before an enqueue waits. With 0 none is tracked or timed.", 0,
         1 << 20},
        {"micro_nap", &Values::micro_nap, 0U,
         "Microseconds to leave the device idle before each launch, for a display.", 0, 1'000'000},
        {"avoid_atomics", &Values::avoid_atomics, false,
         "Ask applications not to run kernels with atomics here."},
        {"build_options", &Values::build_options, std::string(), "Added to every build."},
    };
    return all;
}

std::string toml_string(const std::string &text) {
    return in_toml(toml::value(text));
}

Settings::Settings(const Entries &given, uint64_t memory_size) : entries_(given) {
    if (const uint64_t eighth = memory_size >> 23; eighth < 256)
        entries_.try_emplace("headroom_mib", static_cast<uint32_t>(eighth), "default");
    for (const SettingField &field : setting_fields()) {
        const Entry &entry =
            entries_.try_emplace(field.name, field.by_default, "default").first->second;
        std::string &shown = shown_[field.name];
        if (const auto *flag = std::get_if<bool>(&entry.value)) {
            values_.*std::get<0>(field.member) = *flag;
            shown = format("{}", *flag);
        } else if (const auto *number = std::get_if<uint32_t>(&entry.value)) {
            values_.*std::get<1>(field.member) = *number;
            shown = format("{}", *number);
        } else {
            const auto &text = std::get<std::string>(entry.value);
            values_.*std::get<2>(field.member) = text.c_str();
            shown = toml_string(text);
        }
        list_.push_back({field.name, shown.c_str(), entry.source.c_str(), field.description});
    }
}

} // namespace pinion::runtime
