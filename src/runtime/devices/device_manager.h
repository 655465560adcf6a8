// Leases devices to the application: `choose` for shared use, and `acquire` for exclusive use.
#pragma once

#include "runtime/devices/arbiter.h"
#include "runtime/sessions/session.h"

#include <pinion/device_manager.h>

namespace pinion::runtime {

class DeviceManager;

/// What a pinion_device is. An exclusive lease frees its device for other threads when it is
/// destroyed.
class Lease {
public:
    Lease(std::shared_ptr<DeviceManager> manager, Session::Ptr session, std::string fallback_reason,
          bool is_exclusive) noexcept
        : manager(std::move(manager)), session(std::move(session)),
          fallback_reason(std::move(fallback_reason)), is_exclusive_(is_exclusive) {}
    Lease(const Lease &) = delete;
    ~Lease();

    const std::shared_ptr<DeviceManager> manager;
    const Session::Ptr session;
    const std::string fallback_reason;

private:
    bool is_exclusive_;
};

class DeviceManager : public std::enable_shared_from_this<DeviceManager> {
public:
    explicit DeviceManager(const pinion_device_manager_options &options);

    const Inventory &inventory() const { return *inventory_; }
    const std::string &config_path() const { return config_path_; }
    const std::vector<pinion_setting> &configured_lists() const { return configured_lists_; }
    /// Once this returns, the application's notice function is not running and is never called
    /// again.
    void stop_notices();

    /// The devices that `selector` names, or that the manager's own does if it is null. If there is
    /// none, it throws with each plugin's reason.
    Views find(const char *selector) const;
    Lease choose(const pinion_choice &choice);
    void set_list(const std::string &name, const std::string &list);
    Lease acquire(const char *list_name, uint32_t milliseconds);
    void probe();

    void add_program(const std::string &name, const pinion_code &code);
    std::shared_ptr<const Code> program(const std::string &name) const;

private:
    friend class Lease;

    void notice(const std::string &text) const;
    Config read_config(const pinion_device_manager_options &options);
    void check_list(const std::string &name, const std::string &list) const;
    std::string list_named(const char *name) const;
    std::string why_unusable(const BackendView &view, const pinion_choice &choice) const;
    std::string explain_devices(const Views &views, const pinion_choice &choice) const;
    std::string explain_rejections(const Views &views, const pinion_choice &choice) const;
    BackendView &by_local_rank(const Views &suitable, const pinion_choice &choice) const;
    Session::Ptr create_session(const BackendView &view);
    /// The view's session, which is created at its first use. Null if the device is set aside, as
    /// it is if that fails.
    Session::Ptr open(const BackendView &view);
    void set_aside(const BackendView &view, const std::string &reason);
    std::string report_fallback(const BackendView &view, const Views &wanted,
                                const pinion_choice &choice, const std::string &cause = "") const;

    mutable std::recursive_mutex notice_mutex_;
    pinion_notice_function notify_;
    void *user_data_;

    std::string config_path_;
    const std::string checks_;
    const std::string selector_;
    const bool profiles_;
    const Config config_;
    const std::shared_ptr<const Inventory> inventory_;
    std::vector<std::string> shown_lists_;
    std::vector<pinion_setting> configured_lists_;
    Arbiter arbiter_;

    mutable std::mutex mutex_;
    std::map<const BackendView *, Session::Ptr> sessions_;
    std::map<std::string, std::string> lists_;
    std::map<std::string, std::shared_ptr<const Code>> programs_;
};

} // namespace pinion::runtime
