// Calling a plugin through its function tables, and owning the handles that it returns.
#pragma once

#include "support/error.h"

#include <pinion/pi_ext.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace pinion::runtime {

/// One reference to a PI object. A plugin is never unloaded, so its release function stays valid.
template <class Handle>
using Held = std::unique_ptr<std::remove_pointer_t<Handle>, pi_result (*)(Handle)>;

/// Copies of a plugin's PI table and of Pinion's extension table. An extension that the plugin
/// lacks is null. A *foreign* plugin, such as one of DPC++'s own, lacks them all.
struct PluginTable : pi_function_table, pinion_extension_table {
    PluginTable(const pi_function_table &pi, const pinion_extension_table *ext)
        : pi_function_table(pi), pinion_extension_table{} {
        if (ext)
            std::memcpy(static_cast<pinion_extension_table *>(this), ext,
                        std::min(ext->size, sizeof *ext));
    }

    bool is_foreign() const { return size == 0; }

    /// The message for a call that has failed. A foreign plugin is not asked for it, since its last
    /// error is often about an earlier call.
    std::string describe(pi_result result, const char *call) const {
        char *message = nullptr;
        if (is_foreign() || piPluginGetLastError(&message) != result)
            return format("{} failed with code {}", call, pi_int32{result});
        return message;
    }

    void check(pi_result result, const char *call) const {
        if (result != PI_SUCCESS)
            fail(result, "{}", describe(result, call));
    }

    /// Whether the event has completed or failed.
    bool has_ended(pi_event event) const {
        return value<pi_int32>(piEventGetInfo, event, PI_EVENT_INFO_COMMAND_EXECUTION_STATUS) <=
               PI_EVENT_COMPLETE;
    }

    // `list`, `value` and `text` call a GetInfo function, given its arguments before the size, the
    // value and the size returned. A query that fails gives an empty list, 0 or an empty string.
    template <class T, class Query, class... Args>
    std::vector<T> list(Query query, Args... arguments) const {
        size_t bytes = 0;
        if (query(arguments..., 0, nullptr, &bytes) != PI_SUCCESS)
            return {};
        std::vector<T> answers(bytes / sizeof(T));
        if (!answers.empty() &&
            query(arguments..., answers.size() * sizeof(T), answers.data(), nullptr) != PI_SUCCESS)
            return {};
        return answers;
    }

    template <class T, class Query, class... Args>
    T value(Query query, Args... arguments) const {
        T answer{};
        query(arguments..., sizeof answer, &answer, nullptr);
        return answer;
    }

    template <class Query, class... Args>
    std::string text(Query query, Args... arguments) const {
        const std::vector<char> answer = list<char>(query, arguments...);
        return {answer.begin(), std::ranges::find(answer, '\0')};
    }
};

/// Calls a function of a PluginTable, and throws the plugin's error if it fails.
#define PINION_CALL(table, function, ...) (table).check((table).function(__VA_ARGS__), #function)

} // namespace pinion::runtime
