// Gives out devices: by a choice, to share, or by a priority list, to hold.
#pragma once

#include "runtime/devices/arbiter.h"
#include "runtime/sessions/session.h"

#include <pinion/device_manager.h>

namespace pinion::runtime {

class DeviceManager;

/// A device in the application's hands.
class Grant {
public:
    Grant(std::shared_ptr<DeviceManager> manager, Session::Ptr session, std::string fallback_reason,
          bool is_held) noexcept
        : manager(std::move(manager)), session(std::move(session)),
          fallback_reason(std::move(fallback_reason)), is_held_(is_held) {}
    Grant(const Grant &) = delete;
    ~Grant();

    const std::shared_ptr<DeviceManager> manager;
    const Session::Ptr session;
    const std::string fallback_reason;

private:
    bool is_held_;
};

class DeviceManager : public std::enable_shared_from_this<DeviceManager> {
public:
    explicit DeviceManager(const pinion_device_manager_options &options);

    const Survey &survey() const { return *survey_; }
    const std::string &config_path() const { return config_path_; }
    const std::vector<pinion_setting> &configured_lists() const { return configured_lists_; }
    /// The application's function is not running, and is never called again.
    void stop_notices();

    /// Throws with each plugin's reason if there is none. Null is the manager's own selector.
    Routes find(const char *selector) const;
    Grant choose(const pinion_choice &choice);
    void set_list(const std::string &name, const std::string &list);
    Grant acquire(const char *list_name, uint32_t milliseconds);
    void probe();

    void add_program(const std::string &name, const pinion_code &code);
    std::shared_ptr<const Code> program(const std::string &name) const;

private:
    friend class Grant;

    void notice(const std::string &text) const;
    Config read_config(const pinion_device_manager_options &options);
    void check_list(const std::string &name, const std::string &list) const;
    std::string list_named(const char *name) const;
    std::string obstacle(const Route &route, const pinion_choice &choice) const;
    std::string reasons(const Routes &routes, const pinion_choice &choice) const;
    Route &by_local_rank(const Routes &suitable, const pinion_choice &choice) const;
    Session::Ptr create_session(const Route &route);
    /// Null if it cannot be opened, and has been set aside.
    Session::Ptr open(const Route &route);
    void set_aside(const Route &route, const std::string &reason);
    std::string report_fallback(const Route &route, const std::string &why) const;

    mutable std::recursive_mutex notice_mutex_;
    pinion_notice_function notify_;
    void *user_data_;

    std::string config_path_;
    const std::string selector_;
    const bool profiles_;
    const Config config_;
    const std::shared_ptr<const Survey> survey_;
    std::vector<std::string> shown_lists_;
    std::vector<pinion_setting> configured_lists_;
    Roster roster_;

    mutable std::mutex mutex_;
    std::map<const Route *, Session::Ptr> sessions_;
    std::map<std::string, std::string> lists_;
    std::map<std::string, std::shared_ptr<const Code>> programs_;
};

} // namespace pinion::runtime
