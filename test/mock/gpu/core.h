// What the CUDA and HIP mocks share. A function here fails by throwing the driver's result.
#pragma once

#include "gpu_mock.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace mock {

using Handle = void *;
using Size3 = std::array<size_t, 3>;
using pinion::format;

enum Result : int {
    invalid_value = 1,
    out_of_memory = 2,
    not_initialized = 3,
    deinitialized = 4,
    invalid_device = 101,
    invalid_image = 200,
    invalid_context = 201,
    no_binary_for_gpu = 209,
    invalid_ptx = 218,
    ptx_too_new = 222,
    invalid_handle = 400,
    not_found = 500,
    not_ready = 600,
    illegal_address = 700,
    out_of_resources = 701,
    peer_already_enabled = 704,
    peer_not_enabled = 705,
    context_destroyed = 709,
    assertion_failure = 710,
    misaligned_address = 716,
    launch_failure = 719,
    not_supported = 801,
};

/// Each mock defines this.
struct Model {
    bool is_hip;
    const char *name;
    const char *architecture;
    int warp_size;
    size_t shared_size;         // the most for one block
    size_t default_shared_size; // without asking
    bool has_arrays;
};
extern const Model model;

inline void require(bool condition, Result otherwise) {
    if (!condition)
        throw otherwise;
}
/// Counts a broken rule, and fails the call.
[[noreturn]] void break_rule(const std::string &rule, Result result = invalid_value);
void note_broken_rule(const std::string &rule);

// ---- Calls, devices and contexts ----

enum class Needs : uint8_t {
    nothing,
    init,
    context, // a live one, with no fault
};
/// Runs a call under the mock's one lock. Calls that only wait, release or switch contexts are not
/// `fallible`: a client could do nothing about their failure.
int call(Needs needs, bool fallible, const std::function<void()> &body) noexcept;
inline int query(const std::function<void()> &body) {
    return call(Needs::init, true, body);
}
inline int work(const std::function<void()> &body) {
    return call(Needs::context, true, body);
}
inline int tidy(const std::function<void()> &body) {
    return call(Needs::context, false, body);
}

struct Device {
    int retains = 0;
    int fault = 0; // sticky
    size_t used = 0;
    std::array<bool, MOCK_DEVICES> reaches{};
};
Device &device(int ordinal);
void init(unsigned flags);
/// The thread's stack of contexts. HIP's always holds one device: at first the last, so that a
/// client who forgets to choose is found out.
std::vector<int> &context_stack();
int current_ordinal();
Handle context_of(int ordinal);
int ordinal_of(Handle context);
Handle retain_context(int ordinal);
void release_context(int ordinal);
void set_peer_access(int peer, bool enabled);
void write_text(char *text, int capacity, const std::string &value);

// ---- Objects ----

struct Object {
    virtual ~Object() = default;
    int ordinal = current_ordinal();
    bool is_owned = true; // by the client, who must destroy it
};
/// Handles are never used twice, unless one is given.
Handle add_object(std::shared_ptr<Object> object, Handle handle = nullptr);
void remove_object(Handle handle);
std::map<Handle, std::shared_ptr<Object>> &objects();

template <class T>
std::shared_ptr<T> object(Handle handle) {
    const auto found = objects().find(handle);
    auto object = found == objects().end() ? nullptr : std::dynamic_pointer_cast<T>(found->second);
    if (!object)
        break_rule(format("{} is not a live object of the right kind", handle), invalid_handle);
    return object;
}

/// As drivers do, this first waits for the device. No pending work may use the object.
void destroy_when_idle(Handle handle);

// ---- Streams and events ----

/// A launch, a copy or a fill that has been checked, for a stream or a graph.
struct Work {
    std::vector<Handle> uses; // handles of objects
    std::function<void()> run = [] {};
    bool is_launch = false;
};
// For these three, the stream's device must be the current one.
void enqueue(Handle stream, std::vector<Handle> uses, std::function<void()> run);
void enqueue(Handle stream, const Work &work);
/// Gives a function that runs all that the stream has now.
std::function<void()> mark_stream(Handle stream);
Handle create_stream(unsigned flags);
void destroy_stream(Handle stream);
void synchronize_stream(Handle stream_handle);
void note_launch_on(Handle stream);
bool is_in_use(Handle handle);
void drain_device(int ordinal);
void drop_streams(int ordinal);

Handle create_event(bool is_timed);
void destroy_event(Handle event);
void record_event(Handle event_handle, Handle stream);
void wait_for_event(Handle stream, Handle event, unsigned flags);
void query_event(Handle event_handle);
void synchronize_event(Handle event_handle);
float elapsed_time(Handle start, Handle end);

// ---- Memory ----

enum class Kind : uint8_t { pageable, pinned, device, managed, array };

struct Memory : Object {
    ~Memory() override;
    /// Whether a device may touch those bytes of it, as far as mappings decide that.
    virtual bool allows(const void * /*pointer*/, size_t /*size*/, int /*on*/) const {
        return true;
    }
    /// Whether those bytes of it lie in one mapping, if it has mappings.
    virtual bool is_unbroken(const void * /*pointer*/, size_t /*size*/) const { return true; }
    Kind kind = Kind::device;
    bool is_coarse_grained = false;
    std::byte *start = nullptr;
    size_t size = 0;
    std::shared_ptr<void> host_block;
};
/// The allocation that holds `pointer`, or null. Its handle is its start.
std::shared_ptr<Memory> memory_at(const void *pointer);
Handle allocate(Kind kind, size_t size);
void free_memory(Handle start, bool is_pinned);
/// Device memory is readable only inside this.
void on_device(const std::function<void()> &run);

inline constexpr size_t granularity = 2 << 20;
Handle reserve_addresses(size_t size, size_t alignment, uint64_t flags);
void free_addresses(Handle start, size_t size);
Handle create_physical(size_t size, int ordinal, uint64_t flags);
void release_physical(Handle memory);
void map(Handle at, size_t size, size_t offset, Handle memory_handle, uint64_t flags);
void set_access(Handle at, size_t size, int ordinal, int flags);
void unmap(Handle at, size_t size);
void protect_mappings(bool is_open);

struct Array : Object {
    Size3 extent{};
    unsigned dimensions = 0;
    unsigned format = 0;
    unsigned channels = 0;
    size_t pixel_size = 0;
    bool is_for_surfaces = false;
    std::vector<std::byte> pixels;
};
/// Its handle is the address of its descriptor, which a kernel may read and which starts with the
/// handle.
struct Surface : Object {
    Handle array = nullptr;
    alignas(64) std::array<Handle, 8> descriptor{};
};
Handle create_array(const Size3 &extent, unsigned format, unsigned channels, unsigned flags);
void destroy_array(Handle array);
Handle create_surface(Handle array);
void destroy_surface(Handle surface);

struct BoxSide {
    Kind kind; // as the client states it; pinned stands for either kind of host memory
    const void *start;
    Size3 origin;
    size_t level, row_pitch, rows_per_slice;
};
void copy_bytes(void *target, const void *source, size_t size, Handle stream);
void copy_box(const BoxSide &target, const BoxSide &source, const Size3 &extent, Handle stream);
void fill(void *target, uint32_t value, size_t element_size, size_t count, Handle stream);
Work copy_work(void *target, const void *source, size_t size);
Work copy_work(const BoxSide &target, const BoxSide &source, const Size3 &extent);
Work fill_work(void *target, uint32_t value, size_t element_size, size_t count);
void hint(const void *pointer, size_t size, int ordinal);

// ---- Modules ----

struct Kernel {
    std::vector<size_t> parameter_sizes;
    size_t static_shared_size = 0;
    size_t max_threads = 1024;
    Size3 required_block{};
};
class Code;
/// What a vendor's mock reads from an image.
struct Image {
    std::string_view bytes; // which HIP goes on reading
    std::map<std::string, Kernel> kernels;
    std::shared_ptr<Code> code;
};
/// Bytes that come with no size.
std::string_view endless_from(const void *start);
/// For the two kinds of ELF file, whose size a driver has to work out.
std::string_view elf_at(const void *start);
/// For one with only machine code. It has its variables, but to run it breaks a rule.
std::shared_ptr<Code> code_that_cannot_run(std::string_view elf);

struct Module;
struct Function : Object {
    Module *module = nullptr;
    std::string name;
    Kernel kernel;
    size_t max_dynamic_shared_size = 0;
};
Handle load_module(Image image);
void unload_module(Handle module_handle);
std::vector<Handle> functions_of(Handle module);
Handle find_function(Handle module_handle, const char *name);
Handle find_variable(Handle module_handle, const char *name, size_t *size);
int function_attribute(int attribute, Handle function_handle);
void launch(Handle function_handle, const Size3 &grid, const Size3 &block, size_t shared_size,
            Handle stream, void **parameters, void **extra);
Work launch_work(Handle function_handle, const Size3 &grid, const Size3 &block, size_t shared_size,
                 void **parameters, void **extra);

// ---- Graphs ----

/// Graph objects are not thread-safe. A call on one has this for its length, from before it takes
/// the mock's lock.
class ExclusiveUse {
public:
    explicit ExclusiveUse(Handle handle);
    ExclusiveUse(const ExclusiveUse &) = delete;
    ~ExclusiveUse();

private:
    Handle handle_;
};
Handle create_graph(unsigned flags);
void destroy_graph(Handle graph);
/// `dependencies` points at `count` handles of nodes.
Handle add_node(Handle graph_handle, const void *dependencies, size_t count, Work work);
Handle instantiate_graph(Handle graph, uint64_t flags);
void destroy_executable(Handle executable);
void update_kernel_node(Handle executable_handle, Handle node_handle, Work work);
void launch_graph(Handle handle, Handle stream);

} // namespace mock
