// What the commands share.
#pragma once

#include "support/error.h"

#include <nlohmann/json.hpp>
#include <pinion/pinion.h>

#include <memory>
#include <ostream>

namespace pinion::cli {

using Json = nlohmann::ordered_json;

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle *)>;

/// Throws the last error of a pinion_ call that has failed.
inline void check(pi_result result) {
    const std::string_view message = pinion_last_error();
    if (result != PI_SUCCESS)
        fail(result, "{}", message.substr(message.find(": ") + 2)); // less the function's name
}

/// Bytes that are not UTF-8, as a path may have, are replaced.
inline std::string text_of(const Json &json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

inline const char *type_name(pi_device_type type) {
    return type & PI_DEVICE_TYPE_GPU ? "gpu" : type & PI_DEVICE_TYPE_CPU ? "cpu" : "accelerator";
}

/// Owns a device manager, and collects its notices.
class Manager {
public:
    explicit Manager(const char *plugins = nullptr) {
        const pinion_device_manager_options options{
            .size = sizeof options,
            .plugins = plugins,
            .notify = [](const char *text,
                         void *self) { static_cast<Manager *>(self)->notices.emplace_back(text); },
            .user_data = this};
        check(pinion_device_manager_create(&options, &handle_));
    }
    Manager(const Manager &) = delete;
    ~Manager() { pinion_device_manager_release(handle_); }

    operator pinion_device_manager *() const { return handle_; }

    /// A null selector opens the device that an application would get.
    Owned<pinion_device> open(const char *selector) const {
        const pinion_choice choice{.size = sizeof choice, .selector = selector};
        pinion_device *device = nullptr;
        check(pinion_choose(handle_, &choice, &device));
        return {device, pinion_close};
    }

    std::vector<std::string> notices;

private:
    pinion_device_manager *handle_ = nullptr;
};

} // namespace pinion::cli
