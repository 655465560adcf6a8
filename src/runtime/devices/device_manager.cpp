#include "runtime/devices/device_manager.h"

#include "support/log.h"
#include "support/settings.h"

namespace pinion::runtime {
namespace {

unsigned local_rank_of(const pinion_choice &choice) {
    if (choice.local_rank)
        return *choice.local_rank;
    for (const char *variable : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                                 "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"})
        if (const std::optional<uint64_t> rank = number_setting(variable, 0, UINT32_MAX))
            return static_cast<unsigned>(*rank);
    return 0;
}

template <class Map>
std::string keys_of(const Map &map) {
    std::vector<std::string> keys;
    for (const auto &[key, value] : map)
        keys.push_back(key);
    return keys.empty() ? "none" : join(keys, ", ");
}

// A plugin reads PINION_CHECK itself, so either will do here.
std::string checks_of(const pinion_device_manager_options &options) {
    return options.checks && *options.checks ? options.checks
                                             : setting("PINION_CHECK").value_or("");
}

} // namespace

Lease::~Lease() {
    if (is_exclusive_)
        manager->arbiter_.release(*session->view().physical);
}

DeviceManager::DeviceManager(const pinion_device_manager_options &options)
    : notify_(options.notify), user_data_(options.user_data), checks_(checks_of(options)),
      selector_(options.device
                    ? options.device
                    : setting("PINION_DEVICE").value_or(checks_.empty() ? "" : "emulator")),
      profiles_(options.profiles), config_(read_config(options)),
      inventory_(std::make_shared<Inventory>(options.plugins, config_)),
      arbiter_(inventory_->devices.size()) {
    forbid_forked_children();
    shown_lists_.reserve(config_.lists().size());
    for (const auto &[name, list] : config_.lists()) {
        try {
            check_list(name, list.text);
        } catch (const Error &error) {
            notice(format("{}: list {} is ignored: {}", list.source, name, error.what()));
            continue;
        }
        lists_[name] = list.text;
        configured_lists_.push_back({name.c_str(),
                                     shown_lists_.emplace_back(toml_string(list.text)).c_str(),
                                     list.source.c_str(), "A priority list."});
    }
}

Config DeviceManager::read_config(const pinion_device_manager_options &options) {
    const Notify notify = [this](const std::string &text) { notice(text); };
    config_path_ = options.config ? options.config : Config::default_path();
    Config config;
    if (options.settings)
        config.read_text(options.settings, "the application's settings", notify);
    config.read_file(config_path_, options.config || setting("PINION_CONFIG"), notify);
    return config;
}

void DeviceManager::notice(const std::string &text) const {
    log("devices", "{}", text);
    const std::lock_guard lock(notice_mutex_);
    if (notify_)
        notify_(text.c_str(), user_data_);
}

void DeviceManager::stop_notices() {
    const std::lock_guard lock(notice_mutex_);
    notify_ = nullptr;
}

std::string DeviceManager::why_unusable(const BackendView &view,
                                        const pinion_choice &choice) const {
    const pinion_budget budget = view.physical->budget.state();
    const uint64_t memory = budget.total - std::min(budget.total, budget.headroom);
    if (std::string reason = arbiter_.why_unusable(*view.physical); !reason.empty())
        return reason;
    if (choice.needs_doubles && !view.info.has_doubles)
        return "it has no doubles";
    if (choice.needs_images && !view.info.has_images)
        return "it has no images";
    if (choice.needs_memory > memory)
        return format("it has {} bytes beyond its headroom, not {}", memory, choice.needs_memory);
    return "";
}

// A line for each device that is unsuitable or not among `views`.
std::string DeviceManager::explain_devices(const Views &views, const pinion_choice &choice) const {
    std::string lines;
    for (const auto &physical : inventory_->devices) {
        const auto asked = std::ranges::find(views, physical.get(), &BackendView::physical);
        const BackendView &view = asked != views.end() ? **asked : physical->best();
        const std::string reason =
            asked != views.end() ? why_unusable(view, choice) : "it was not asked for";
        if (!reason.empty())
            lines += format("\n  {} ({}): {}", view.id, view.name, reason);
    }
    return lines;
}

// The same, and a line for each plugin with no device.
std::string DeviceManager::explain_rejections(const Views &views,
                                              const pinion_choice &choice) const {
    std::string lines = explain_devices(views, choice);
    for (const EmptyPlugin &plugin : inventory_->empty_plugins)
        lines += format("\n  {}", plugin.text);
    return lines.empty() && inventory_->devices.empty() ? "\n  no plugin was found" : lines;
}

Views DeviceManager::find(const char *selector) const {
    const std::string_view text = trimmed(selector ? selector : selector_.c_str());
    Views views = select(*inventory_, text);
    for (size_t i = 0; text.empty() && i < inventory_->devices.size(); ++i)
        views.push_back(&inventory_->devices[i]->best());
    if (views.empty())
        fail(PI_ERROR_DEVICE_NOT_FOUND, "there is no device{}:{}",
             text.empty() ? "" : format(" {:?}", text), explain_rejections({}, {}));
    return views;
}

BackendView &DeviceManager::by_local_rank(const Views &suitable,
                                          const pinion_choice &choice) const {
    const auto peers = static_cast<size_t>(
        std::ranges::count(suitable, suitable.front()->tier, &BackendView::tier));
    const unsigned rank = local_rank_of(choice);
    BackendView &view = *suitable[rank % peers];
    if (rank >= peers)
        notice(format("local rank {} shares {} with rank {}", rank, view.id, rank % peers));
    return view;
}

Lease DeviceManager::choose(const pinion_choice &choice) {
    const Views named = find(choice.selector);
    const std::string_view selector =
        trimmed(choice.selector ? choice.selector : selector_.c_str());
    for (;;) {
        Views suitable = named;
        std::erase_if(suitable, [&](const BackendView *view) {
            return !why_unusable(*view, choice).empty();
        });
        if (suitable.empty())
            fail(PI_ERROR_DEVICE_NOT_FOUND, "no device{} can be used:{}",
                 selector.empty() ? "" : format(" {:?}", selector),
                 explain_rejections(named, choice));
        const BackendView &view =
            choice.by_local_rank ? by_local_rank(suitable, choice) : *suitable.front();
        if (Session::Ptr session = open(view)) {
            const bool is_second_best = suitable.front() != named.front() ||
                                        (selector.empty() && view.tier >= Tier::emulator);
            return {shared_from_this(), std::move(session),
                    is_second_best ? report_fallback(view, named, choice) : "", false};
        }
    }
}

// Gives the whole reason. The application is notified only of what its user could mend, since a
// machine with no GPU is ordinary.
std::string DeviceManager::report_fallback(const BackendView &view, const Views &wanted,
                                           const pinion_choice &choice,
                                           const std::string &cause) const {
    const std::string why = cause + explain_rejections(wanted, choice);
    std::string text =
        format("{} is the fallback:{}", view.id, why.empty() ? " there is no GPU" : why);
    std::string faults;
    for (const EmptyPlugin &plugin : inventory_->empty_plugins)
        if (!plugin.is_ordinary)
            faults += format("\n  {}", plugin.text);
    const bool is_better_one_unusable =
        std::ranges::any_of(inventory_->devices, [&](const auto &physical) {
            return physical->index() < view.info.index &&
                   !why_unusable(physical->best(), choice).empty();
        });
    if (is_better_one_unusable || !cause.empty() || !faults.empty())
        notice(format("{} is the fallback:{}{}{}", view.id, cause, explain_devices(wanted, choice),
                      faults));
    else
        log("devices", "{}", text);
    return text;
}

// One settings file may serve several machines, so an item that names no device here gets only a
// notice.
void DeviceManager::check_list(const std::string &name, const std::string &list) const {
    for (const std::string &item : PriorityList(*inventory_, list, selector_).unknown_items)
        notice(format("{:?} in list {} names no device here", item, name));
}

void DeviceManager::set_list(const std::string &name, const std::string &list) {
    check_list(name, list);
    const std::lock_guard lock(mutex_);
    if (std::ranges::count(configured_lists_, name, &pinion_setting::name) == 0)
        lists_[name] = list;
}

std::string DeviceManager::list_named(const char *name) const {
    if (!name)
        return "*";
    const std::lock_guard lock(mutex_);
    const auto found = lists_.find(name);
    if (found == lists_.end())
        fail(PI_ERROR_INVALID_VALUE, "there is no list {:?}; there are: {}", name, keys_of(lists_));
    return found->second;
}

Lease DeviceManager::acquire(const char *list_name, uint32_t milliseconds) {
    Arbiter::Deadline deadline;
    if (milliseconds != PINION_FOREVER)
        deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
    const std::string text = list_named(list_name);
    find(nullptr); // throws if the manager's selector names no device, rather than fall back
    const PriorityList list(*inventory_, text, selector_);
    const auto works = [&](const BackendView *view) { return why_unusable(*view, {}).empty(); };
    for (;;) {
        Views wanted = list.views;
        std::erase_if(wanted,
                      [](const BackendView *view) { return view->physical->is_disabled(); });
        const auto last = list.fallbacks.end() -
                          static_cast<ptrdiff_t>(
                              std::ranges::any_of(wanted, works) ? list.excluded_fallbacks : 0);
        if (const auto fallback = std::find_if(list.fallbacks.begin(), last, works);
            fallback != last && !list.is_mandatory)
            wanted.push_back(*fallback);
        if (std::ranges::none_of(wanted, works))
            fail(PI_ERROR_DEVICE_NOT_FOUND, "no device of the list {:?} can be used:{}", text,
                 explain_rejections(list.views, {}));

        BackendView *view = arbiter_.acquire(wanted, deadline);
        if (!view && deadline && std::chrono::steady_clock::now() >= *deadline)
            fail(PINION_TIMED_OUT, "no device of the list {:?} came free in {} ms", text,
                 milliseconds);
        if (!view)
            continue;
        try {
            if (Session::Ptr session = open(*view)) {
                std::string why;
                if (std::ranges::count(list.views, view) == 0)
                    why = report_fallback(*view, list.views, {},
                                          format(" no device of the list {:?} is free", text));
                else if (view->tier >= Tier::emulator && selector_.empty() && text == "*")
                    why = report_fallback(*view, list.views, {});
                return {shared_from_this(), std::move(session), std::move(why), true};
            }
        } catch (...) {
            arbiter_.release(*view->physical);
            throw;
        }
        arbiter_.release(*view->physical);
    }
}

Session::Ptr DeviceManager::create_session(const BackendView &view) {
    return std::make_shared<Session>(
        inventory_, view, profiles_, checks_, [weak = weak_from_this()](const Session &session) {
            if (const std::shared_ptr<DeviceManager> manager = weak.lock())
                manager->set_aside(session.view(), session.failure());
        });
}

// PI_ERROR_INVALID_VALUE means a mistake that the user can correct, such as a bad environment
// variable, so it does not set the device aside.
Session::Ptr DeviceManager::open(const BackendView &view) {
    try {
        const std::lock_guard lock(mutex_);
        Session::Ptr &session = sessions_[&view];
        if (!session && arbiter_.why_unusable(*view.physical).empty())
            session = create_session(view);
        return session;
    } catch (const Error &error) {
        if (error.code() == PI_ERROR_INVALID_VALUE)
            throw;
        set_aside(view, error.what());
        return nullptr;
    }
}

void DeviceManager::set_aside(const BackendView &view, const std::string &reason) {
    decltype(sessions_)::node_type dropped; // destroyed after the lock is released
    {
        const std::lock_guard lock(mutex_);
        arbiter_.set_aside(*view.physical, reason);
        dropped = sessions_.extract(&view);
    }
    notice(format("{} has been set aside: {}", view.id, reason));
}

void DeviceManager::probe() {
    std::string failures;
    for (const auto &physical : inventory_->devices) {
        if (physical->is_disabled() || arbiter_.why_unusable(*physical).empty())
            continue;
        try {
            create_session(physical->best())->check_health();
            arbiter_.restore(*physical);
            notice(format("{} works again", physical->best().id));
        } catch (const Error &error) {
            failures += format("\n  {}: {}", physical->best().id, error.what());
        }
    }
    if (!failures.empty())
        fail(PI_ERROR_DEVICE_NOT_AVAILABLE, "still failing:{}", failures);
}

void DeviceManager::add_program(const std::string &name, const pinion_code &code) {
    auto copy = std::make_shared<const Code>(code);
    const std::lock_guard lock(mutex_);
    programs_[name] = std::move(copy);
}

std::shared_ptr<const Code> DeviceManager::program(const std::string &name) const {
    const std::lock_guard lock(mutex_);
    const auto found = programs_.find(name);
    if (found == programs_.end())
        fail(PI_ERROR_INVALID_PROGRAM, "there is no program {:?}; there are: {}", name,
             keys_of(programs_));
    return found->second;
}

} // namespace pinion::runtime
