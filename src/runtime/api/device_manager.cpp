// The C interface of the device manager.
#include "runtime/api/handles.h"
#include "support/immortal.h"

using namespace pinion;
using namespace pinion::runtime;

struct pinion_device_manager {
    std::shared_ptr<DeviceManager> manager;
};

namespace {

// The manager that a null handle stands for. It lives only as long as one of its leases does.
struct OwnManager {
    std::mutex mutex;
    std::weak_ptr<DeviceManager> manager;
};

std::shared_ptr<DeviceManager> given_or_own(pinion_device_manager *handle) {
    if (handle)
        return handle->manager;
    auto &own = immortal<OwnManager>();
    const std::lock_guard lock(own.mutex);
    std::shared_ptr<DeviceManager> manager = own.manager.lock();
    if (!manager)
        own.manager = manager = std::make_shared<DeviceManager>(pinion_device_manager_options{});
    return manager;
}

DeviceManager &manager_of(const pinion_device_manager *handle) {
    return *required(handle, "manager").manager;
}

} // namespace

pi_result pinion_device_manager_create(const pinion_device_manager_options *options,
                                       pinion_device_manager **manager) {
    return create(__func__, manager,
                  [&] { return std::make_shared<DeviceManager>(options_from(options)); });
}

void pinion_device_manager_release(pinion_device_manager *manager) {
    if (manager && !is_forked_child())
        manager->manager->stop_notices();
    discard(manager);
}

pi_result pinion_open(const char *selector, pinion_device **device) {
    return create(__func__, device,
                  [&] { return given_or_own(nullptr)->choose({.selector = selector}); });
}

pi_result pinion_choose(pinion_device_manager *manager, const pinion_choice *choice,
                        pinion_device **device) {
    return create(__func__, device,
                  [&] { return given_or_own(manager)->choose(options_from(choice)); });
}

pi_result pinion_device_manager_set_list(pinion_device_manager *manager, const char *name,
                                         const char *list) {
    return guarded(__func__, [&] {
        manager_of(manager).set_list(&required(name, "name"), &required(list, "list"));
    });
}

pi_result pinion_acquire(pinion_device_manager *manager, const char *list_name,
                         uint32_t milliseconds, pinion_device **device) {
    return create(__func__, device,
                  [&] { return given_or_own(manager)->acquire(list_name, milliseconds); });
}

pi_result pinion_device_manager_add_program(pinion_device_manager *manager, const char *name,
                                            const pinion_code *code) {
    return guarded(__func__, [&] {
        manager_of(manager).add_program(&required(name, "name"),
                                        options_from(&required(code, "code")));
    });
}

const pinion_device_info *pinion_device_manager_get_info(const pinion_device_manager *manager,
                                                         size_t index) {
    if (!manager || index >= manager->manager->inventory().devices.size())
        return nullptr;
    return &manager->manager->inventory().devices[index]->best().info;
}

pi_result pinion_device_manager_find(const pinion_device_manager *manager, const char *selector,
                                     size_t capacity, const pinion_device_info **devices,
                                     size_t *count) {
    return guarded(__func__, [&] {
        std::vector<const pinion_device_info *> found;
        for (const BackendView *view : manager_of(manager).find(selector))
            found.push_back(&view->info);
        give_list(found, capacity, devices, count);
    });
}

const pinion_setting *pinion_device_manager_get_list(const pinion_device_manager *manager,
                                                     size_t index) {
    if (!manager || index >= manager->manager->configured_lists().size())
        return nullptr;
    return &manager->manager->configured_lists()[index];
}

const char *pinion_device_manager_get_config(const pinion_device_manager *manager) {
    return manager ? manager->manager->config_path().c_str() : "";
}

pi_result pinion_device_manager_probe(pinion_device_manager *manager) {
    return guarded(__func__, [&] { given_or_own(manager)->probe(); });
}
