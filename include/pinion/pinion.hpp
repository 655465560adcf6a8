// Managed devices for C++17: owning handles, exceptions, typed buffers and variadic launches.
//
//     pinion::Device device;
//     pinion::Kernel twice = device.build(source).kernel("twice");
//     pinion::Buffer<int> x(device, {1, 2, 3, 4});
//     twice(x.size(), x);
//     std::vector<int> result = x.read();
//
// A copy of any of these objects is another reference to the same thing. They may be destroyed in
// any order, and used by any threads. `get()` gives the handle of the C API, for the calls that
// this header leaves out.
#ifndef PINION_PINION_HPP
#define PINION_PINION_HPP

#include "pinion.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace pinion {
inline namespace v1 {

/// What every failure throws. That of a build has the compiler's whole log in its message.
class Error : public std::runtime_error {
public:
    Error(pi_result code, const std::string &message) : runtime_error(message), code_(code) {}
    pi_result code() const noexcept { return code_; }

private:
    pi_result code_;
};

/// Throws the last error unless a call of the C API has succeeded.
inline void check(pi_result result) {
    if (result == PI_SUCCESS)
        return;
    std::string message = pinion_last_error();
    if (result == PI_ERROR_BUILD_PROGRAM_FAILURE) {
        std::string log = pinion_last_build_log();
        log.erase(log.find_last_not_of('\n') + 1);
        if (message.find(log) == std::string::npos)
            message += "\nThe whole log:\n" + log;
    }
    throw Error(result, message);
}

namespace detail {

template <class Handle, void (*release)(Handle *)>
class Shared {
public:
    Handle *get() const noexcept { return handle_.get(); }

protected:
    /// Calls a C function that gives a new handle through its last parameter.
    template <class Function, class... Args>
    void create(Function function, Args... arguments) {
        Handle *made = nullptr;
        check(function(arguments..., &made));
        handle_.reset(made, release);
    }

    std::shared_ptr<Handle> handle_;
};

template <class Struct>
Struct sized() {
    Struct made{};
    made.size = sizeof made;
    return made;
}

inline uint32_t bounded(std::chrono::milliseconds timeout) {
    return static_cast<uint32_t>(std::clamp<int64_t>(timeout.count(), 0, PINION_FOREVER - 1));
}

inline bool is_in_time(pi_result result) {
    check(result == PINION_TIMED_OUT ? PI_SUCCESS : result);
    return result == PI_SUCCESS;
}

template <class T>
size_t bytes_of(size_t count) {
    static_assert(std::is_trivially_copyable_v<T>, "a device holds only plain bytes");
    if (count > std::numeric_limits<size_t>::max() / sizeof(T))
        throw Error(PI_ERROR_INVALID_BUFFER_SIZE,
                    std::to_string(count) + " elements are larger than any memory");
    return count * sizeof(T);
}

inline void require_size(size_t given, size_t wanted) {
    if (given != wanted)
        throw Error(PI_ERROR_INVALID_VALUE, "a transfer has " + std::to_string(given) +
                                                " elements for a buffer of " +
                                                std::to_string(wanted));
}

/// The name in OpenCL C of a number's type, less the "u" of an unsigned one. Null for other types.
template <class T>
constexpr const char *number_name() {
    if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>)
        return sizeof(T) == 4 ? "float" : "double";
    else if constexpr (std::is_integral_v<T>)
        return sizeof(T) == 1 ? "char" : sizeof(T) == 2 ? "short" : sizeof(T) == 4 ? "int" : "long";
    else
        return nullptr;
}

} // namespace detail

class Graph;
class Program;

/// An open device. Kernels, buffers and graphs enqueue their work on its main queue, in order.
class Device : public detail::Shared<pinion_device, pinion_close> {
public:
    /// Opens the best device that `selector` names, such as "cuda" or "gpu". See pinion_open.
    explicit Device(const char *selector = nullptr) { create(pinion_open, selector); }
    /// Opens the best one that has what is needed. See pinion_choose.
    explicit Device(const pinion_choice &choice, pinion_device_manager *manager = nullptr) {
        create(pinion_choose, manager, &choice);
    }

    const pinion_device_info &info() const { return *pinion_device_get_info(get()); }
    /// Builds OpenCL C.
    Program build(const std::string &source, const std::string &options = "") const;
    /// Calls `commands`, whose launches, copies and fills on this device are recorded and not run.
    template <class Commands>
    Graph record(Commands &&commands) const;
    /// Waits for the work of all queues, and throws if any of it failed.
    void wait() const { check(pinion_wait(get(), PINION_FOREVER)); }
    /// The same, but gives false if the time is up first.
    bool wait_for(std::chrono::milliseconds timeout) const {
        return detail::is_in_time(pinion_wait(get(), detail::bounded(timeout)));
    }
};

/// Elements in a device's memory. There is at least one.
template <class T>
class Buffer : public detail::Shared<pinion_memory, pinion_memory_release> {
public:
    /// Copies `count` elements, or leaves them undefined if `values` is null.
    Buffer(const Device &device, size_t count, const T *values = nullptr) {
        create(pinion_allocate, device.get(), detail::bytes_of<T>(count), values);
    }
    Buffer(const Device &device, const std::vector<T> &values)
        : Buffer(device, values.size(), values.data()) {}
    Buffer(const Device &device, std::initializer_list<T> values)
        : Buffer(device, values.size(), values.begin()) {}

    size_t size() const { return pinion_memory_get_size(get()) / sizeof(T); }
    /// The same memory, from element `first` on. See pinion_memory_view for what a kernel takes.
    Buffer view(size_t first, size_t count) const {
        Buffer part = *this;
        part.create(pinion_memory_view, get(), detail::bytes_of<T>(first),
                    detail::bytes_of<T>(count));
        return part;
    }
    Buffer view(size_t first) const { return view(first, size() - std::min(first, size())); }

    /// These two wait for the main queue's work so far, and for the transfer.
    std::vector<T> read() const {
        std::vector<T> values(size());
        check(pinion_read(get(), values.data(), size() * sizeof(T)));
        return values;
    }
    void write(const std::vector<T> &values) const {
        detail::require_size(values.size(), size());
        check(pinion_write(get(), values.data(), size() * sizeof(T)));
    }

    /// These two stay on the device, and return at once.
    void fill(const T &value) const { check(pinion_fill(get(), &value, sizeof value)); }
    void copy_from(const Buffer &source) const {
        detail::require_size(source.size(), size());
        check(pinion_copy(get(), 0, source.get(), 0, size() * sizeof(T)));
    }
};

/// Elements in page-locked memory of the host, which a GPU transfers while other work goes on. They
/// start undefined.
template <class T>
class Pinned : public detail::Shared<pinion_pinned, pinion_pinned_release> {
public:
    Pinned(const Device &device, size_t count) : size_(count) {
        create(pinion_allocate_pinned, device.get(), detail::bytes_of<T>(count));
    }

    size_t size() const { return size_; }
    T *data() const { return static_cast<T *>(pinion_pinned_get_address(get())); }
    T *begin() const { return data(); }
    T *end() const { return data() + size_; }
    T &operator[](size_t index) const { return data()[index]; }

private:
    size_t size_;
};

/// The argument for a `local` pointer: that many elements for each work-group.
template <class T>
struct Local {
    explicit Local(size_t elements) : count(elements) {}
    size_t count;
};

/// The work-items of a launch, with the fastest dimension first: `Grid(640, 480).local(16, 16)`.
class Grid {
public:
    Grid(size_t x) : Grid(1, {x, 0, 0}) {}
    Grid(size_t x, size_t y) : Grid(2, {x, y, 0}) {}
    Grid(size_t x, size_t y, size_t z) : Grid(3, {x, y, z}) {}

    /// The size of a work-group, which divides the grid. By default the device chooses.
    Grid local(size_t x, size_t y = 1, size_t z = 1) const {
        return with(&pinion_grid::local, {x, y, z});
    }
    /// The global ID of the first work-item.
    Grid offset(size_t x, size_t y = 0, size_t z = 0) const {
        return with(&pinion_grid::offset, {x, y, z});
    }
    const pinion_grid *get() const noexcept { return &grid_; }

private:
    Grid(unsigned dimensions, const std::array<size_t, 3> &sizes) {
        grid_.dimensions = dimensions;
        std::copy(sizes.begin(), sizes.end(), grid_.global);
    }
    Grid with(size_t (pinion_grid::*field)[3], const std::array<size_t, 3> &sizes) const {
        Grid changed = *this;
        std::copy(sizes.begin(), sizes.end(), changed.grid_.*field);
        return changed;
    }

    pinion_grid grid_ = detail::sized<pinion_grid>();
};

/// Takes a Buffer or `nullptr` for a global or constant pointer, a Local for a local one, and a
/// number or a plain struct for a value. A number, or a Buffer of them, must have the declared
/// type, apart from its sign: 2.0f, and not 2 or 2.0, for a float.
class Kernel {
public:
    /// Enqueues a launch on the device's main queue, and returns at once.
    template <class... Args>
    void operator()(const Grid &grid, const Args &...arguments) const {
        call(pinion_run, grid, arguments...);
    }

    /// Gives `function` the five arguments of pinion_run, and checks its result.
    template <class Function, class... Args>
    void call(Function function, const Grid &grid, const Args &...arguments) const {
        [[maybe_unused]] size_t index = 0;
        const std::array<pinion_launch_argument, sizeof...(Args)> list{
            argument(index++, arguments)...};
        check(function(program_.get(), name_.c_str(), grid.get(), list.size(), list.data()));
    }

private:
    friend class Program;

    Kernel(std::shared_ptr<pinion_program> program, const pinion_plugin &plugin, std::string name)
        : program_(std::move(program)), name_(std::move(name)) {
        pi_kernel handle = nullptr;
        check(pinion_program_get_kernel(program_.get(), name_.c_str(), &handle));
        pi_uint32 count = 0;
        plugin.pi->piKernelGetInfo(handle, PI_KERNEL_INFO_NUM_ARGS, sizeof count, &count, nullptr);
        for (pi_uint32 index = 0; index < count; ++index) {
            char type[16] = ""; // which holds the name of any number or vector
            plugin.ext->pinionKernelGetParameterInfo(handle, index, PINION_PARAMETER_INFO_TYPE_NAME,
                                                     sizeof type, type, nullptr);
            const std::string signless = type + (*type == 'u' ? 1 : 0);
            std::string &number = numbers_.emplace_back();
            for (const std::string known : {"char", "short", "int", "long", "float", "double"})
                if (signless.rfind(known, 0) == 0 &&
                    signless.find_first_not_of("0123456789*", known.size()) == std::string::npos)
                    number = known;
        }
    }

    template <class T>
    void check_type(size_t index) const {
        if constexpr (detail::number_name<T>() != nullptr) {
            const char *given = detail::number_name<T>();
            if (index < numbers_.size() && !numbers_[index].empty() && numbers_[index] != given)
                throw Error(PI_ERROR_INVALID_ARG_VALUE, "argument " + std::to_string(index) +
                                                            " of kernel '" + name_ + "' takes " +
                                                            numbers_[index] + ", not " + given);
        }
    }

    template <class T>
    pinion_launch_argument argument(size_t index, const T &value) const {
        static_assert(
            std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T>,
            "a kernel takes a pinion::Buffer, a pinion::Local, a number or a plain struct");
        check_type<T>(index);
        return {PINION_ARGUMENT_VALUE, &value, sizeof value};
    }
    template <class T>
    pinion_launch_argument argument(size_t index, const Buffer<T> &buffer) const {
        check_type<T>(index);
        if (!buffer.get())
            throw Error(PI_ERROR_INVALID_MEM_OBJECT,
                        "a Buffer for kernel '" + name_ + "' has been moved from");
        return PINION_MEMORY(buffer.get());
    }
    template <class T>
    pinion_launch_argument argument(size_t index, const Local<T> &local) const {
        check_type<T>(index);
        return {PINION_ARGUMENT_LOCAL, nullptr, detail::bytes_of<T>(local.count)};
    }
    static pinion_launch_argument argument(size_t, std::nullptr_t) {
        return PINION_MEMORY(nullptr);
    }
    /// For an image, a sampler or a ring of the C API.
    static pinion_launch_argument argument(size_t, const pinion_launch_argument &raw) {
        return raw;
    }

    std::shared_ptr<pinion_program> program_;
    std::string name_;
    std::vector<std::string> numbers_; // as number_name gives it for each parameter, or ""
};

/// Code that has been built for a device.
class Program : public detail::Shared<pinion_program, pinion_program_release> {
public:
    /// Builds code of any form. See pinion_build_code.
    Program(const Device &device, const pinion_code &code) : plugin_(device.info().plugin) {
        create(pinion_build_code, device.get(), &code);
    }

    Kernel kernel(const std::string &name) const { return {handle_, *plugin_, name}; }

private:
    const pinion_plugin *plugin_;
};

/// Recorded commands, which replay as one. Device::record makes one.
class Graph : public detail::Shared<pinion_graph, pinion_graph_release> {
public:
    /// The number of commands.
    size_t size() const { return pinion_graph_get_size(get()); }
    /// Enqueues them on the device's main queue, and returns at once.
    void replay() const { check(pinion_replay(get())); }
    /// Replaces the launch at `index`, for the replays that are enqueued from now on.
    template <class... Args>
    void update(size_t index, const Kernel &kernel, const Grid &grid,
                const Args &...arguments) const {
        kernel.call([&](auto... launch) { return pinion_graph_update(get(), index, launch...); },
                    grid, arguments...);
    }

private:
    friend class Device;
    explicit Graph(const Device &device) { create(pinion_record_begin, device.get()); }
};

/// Stands for one command of a Queue. A default one stands for none, and so is always done.
class Event : public detail::Shared<pinion_event, pinion_event_release> {
public:
    /// Waits for the command, and throws if it failed.
    void wait() const { check(get() ? pinion_event_wait(get(), PINION_FOREVER) : PI_SUCCESS); }
    /// The same, but gives false if the time is up first.
    bool wait_for(std::chrono::milliseconds timeout) const {
        return !get() || detail::is_in_time(pinion_event_wait(get(), detail::bounded(timeout)));
    }
    /// Waits, and gives how long the command ran. Its queue must profile.
    std::chrono::nanoseconds duration() const {
        wait();
        uint64_t start = 0, end = 0;
        check(pinion_event_get_times(get(), &start, &end));
        return std::chrono::nanoseconds(end - start);
    }

private:
    friend class Queue;
};

/// Runs its commands in order, while those of other queues may overlap them. Each command returns
/// its event at once.
class Queue : public detail::Shared<pinion_queue, pinion_queue_release> {
public:
    /// A new queue. If it `profiles`, its events have durations. See pinion_queue_create.
    explicit Queue(Device device, bool profiles = false) : device_(std::move(device)) {
        const pinion_queue_options options{sizeof options, profiles};
        create(pinion_queue_create, device_.get(), &options);
    }
    /// The device's main queue, for which `get()` is null.
    static Queue main(Device device) { return {std::move(device), nullptr}; }

    /// The same queue, with commands that first wait for these: `queue.after(upload).launch(...)`.
    template <class... Events>
    Queue after(const Events &...events) const {
        Queue same = *this;
        (same.waits_.push_back(events), ...);
        return same;
    }

    template <class... Args>
    Event launch(const Kernel &kernel, const Grid &grid, const Args &...arguments) const {
        Event event;
        kernel.call(
            [&](auto... launch) {
                event = enqueue(pinion_enqueue_launch, launch...);
                return PI_SUCCESS;
            },
            grid, arguments...);
        return event;
    }
    /// For these two, `host` is a contiguous container of the buffer's size, such as a Pinned or a
    /// vector. Leave it alone until the event is done. Only a Pinned may be destroyed before that.
    template <class T, class Host>
    Event write(const Buffer<T> &target, Host &host) const {
        const T *values = std::data(host);
        detail::require_size(std::size(host), target.size());
        return enqueue(pinion_enqueue_write, target.get(), values, nullptr);
    }
    template <class T, class Host>
    Event read(const Buffer<T> &source, Host &host) const {
        T *values = std::data(host);
        detail::require_size(std::size(host), source.size());
        return enqueue(pinion_enqueue_read, source.get(), values, nullptr);
    }
    template <class T>
    Event copy(const Buffer<T> &target, const Buffer<T> &source) const {
        detail::require_size(source.size(), target.size());
        return enqueue(pinion_enqueue_copy, target.get(), size_t{0}, source.get(), size_t{0},
                       source.size() * sizeof(T));
    }
    template <class T>
    Event fill(const Buffer<T> &target, const std::common_type_t<T> &value) const {
        return enqueue(pinion_enqueue_fill, target.get(), &value, sizeof value);
    }
    Event replay(const Graph &graph) const { return enqueue(pinion_enqueue_replay, graph.get()); }
    /// Ends with the queue's work so far, and holds its later commands until then.
    Event marker() const { return enqueue(pinion_enqueue_marker, device_.get()); }
    /// Waits for the queue's work so far.
    void wait() const { marker().wait(); }

private:
    Queue(Device device, std::nullptr_t) : device_(std::move(device)) {}

    template <class Function, class... Args>
    Event enqueue(Function function, Args... arguments) const {
        std::vector<pinion_event *> waits;
        for (const Event &earlier : waits_)
            waits.push_back(earlier.get());
        Event event;
        event.create([&](pinion_event **result) {
            const pinion_order order{sizeof order, get(), waits.size(), waits.data(), result};
            return function(&order, arguments...);
        });
        return event;
    }

    Device device_;
    std::vector<Event> waits_;
};

inline Program Device::build(const std::string &source, const std::string &options) const {
    auto code = detail::sized<pinion_code>();
    code.source = source.c_str();
    code.options = options.c_str();
    return {*this, code};
}

template <class Commands>
Graph Device::record(Commands &&commands) const {
    Graph graph(*this);
    std::forward<Commands>(commands)();
    check(pinion_record_end(graph.get()));
    return graph;
}

} // namespace v1
} // namespace pinion

#endif
