// What the core offers to a front other than PI. The front here is a small one with OpenCL's
// habits: a dispatch pointer behind each handle, error codes of its own, and errcode_ret. The
// emulator is linked in as the backend.
#include "core/checks/launch.h"
#include "core/checks/memory.h"
#include "core/checks/program.h"
#include "core/objects/discovery.h"
#include "front/binding.h"
#include "front/kernel_arguments.h"

#include <csetjmp>
#include <cstdarg>
extern "C" {
#include <cmocka.h>
}

namespace {

using namespace pinion;
using namespace pinion::front;

const int dispatch_table = 0;

template <class T>
struct Opaque {
    const void *dispatch;
};

struct Api {
    static constexpr Front front = Front::cl;
    static Opaque<Context> *handle(Context *);
    static Opaque<Queue> *handle(Queue *);
    static Opaque<Event> *handle(Event *);
    static Opaque<Mem> *handle(Mem *);
    static const void *word() { return &dispatch_table; }

    using Result = int;
    static constexpr Result result_of(pi_result code) { return -code; }
    static constexpr const char *pointer_argument_call = "set_pointer";
    static constexpr Retention retention = Retention::held;
};

Ref<Buffer> create_buffer(Context &context, size_t size) {
    check_allocation_size(context, size, PI_ERROR_INVALID_BUFFER_SIZE);
    return context.create_buffer(PI_MEM_FLAGS_ACCESS_RW, size, nullptr);
}

void enqueue_marker(Queue &queue, Ordering<Api> ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_MARKER, Marker{});
}

constexpr Call create_call{"create", "(context context, size_t size, int *errcode_ret)"};
constexpr Call release_call{"release", "(mem mem)"};
constexpr Call marker_call{"marker",
                           "(queue queue, unsigned count, event *wait_list, event *event)"};

Opaque<Mem> *(*const create)(Opaque<Context> *, size_t,
                             int *) = Entry<Api, create_call, create_buffer>::enter;
int (*const release_mem)(Opaque<Mem> *) = Entry<Api, release_call, release<Mem>>::enter;
int (*const marker)(Opaque<Queue> *, pi_uint32, Opaque<Event> *const *,
                    Opaque<Event> **) = Entry<Api, marker_call, enqueue_marker>::enter;

struct Scene {
    Platform &platform = *discover()->platforms.at(0);
    Device &device = *platform.devices().front();
    Ref<Context> context = platform.create_context({&device});
    Ref<Queue> queue = context->create_queue(device, 0);

    Ref<Kernel> kernel(const char *source) const {
        const Ref<Program> program = make<Program>(*context, checked_source(source));
        program->run(Program::Step::build, {}, "");
        return make<Kernel>(*program, "k");
    }
};

void each_front_has_its_own_word_in_one_object(void ** /*state*/) {
    const Scene scene;
    Opaque<Context> *ours = to_handle<Api>(*scene.context);
    const void *theirs = scene.context->handle(Front::pi);
    assert_ptr_equal(ours->dispatch, &dispatch_table);
    assert_ptr_equal((from_handle<Api, Context>(ours)), scene.context.get());
    assert_ptr_equal(find_object<Context>(Front::pi, theirs), scene.context.get());

    assert_null(find_object<Context>(Front::pi, ours));
    assert_null(find_object<Context>(Front::cl, theirs, &dispatch_table));
    assert_null(find_object<Queue>(Front::cl, ours, &dispatch_table));
}

void a_call_may_return_its_handle_and_put_its_code_in_errcode_ret(void ** /*state*/) {
    const Scene scene;
    Opaque<Context> *context = to_handle<Api>(*scene.context);
    int code = -1;
    Opaque<Mem> *buffer = create(context, 16, &code);
    assert_int_equal(code, 0);
    assert_int_equal((from_handle<Api, Mem>(buffer))->reference_count(), 1);
    assert_int_equal(release_mem(buffer), 0);

    assert_null(create(context, 0, &code));
    assert_int_equal(code, -PI_ERROR_INVALID_BUFFER_SIZE);
    assert_null(create(nullptr, 16, nullptr));
    assert_string_equal(last_error().message, "create: context is null");
    assert_int_equal(release_mem(nullptr), -PI_ERROR_INVALID_MEM_OBJECT);
}

void a_wait_list_has_the_handles_of_its_front(void ** /*state*/) {
    const Scene scene;
    const Ref<UserEvent> gate = make<UserEvent>(*scene.context);
    Opaque<Event> *const waits[] = {to_handle<Api>(*gate)};
    Opaque<Event> *handle = nullptr;
    assert_int_equal(marker(to_handle<Api>(*scene.queue), 1, waits, &handle), 0);
    Event &event = *from_handle<Api, Event>(handle);
    assert_int_equal(event.status(), PI_EVENT_QUEUED);
    gate->set(PI_EVENT_COMPLETE);
    scene.queue->finish();
    assert_int_equal(event.status(), PI_EVENT_COMPLETE);
    event.release();
}

void a_captured_launch_keeps_its_arguments_and_runs_again(void ** /*state*/) {
    const Scene scene;
    Ref<Kernel> kernel = scene.kernel("kernel void k(global int *sum, int n) { *sum += n; }");
    int sum = 0;
    Ref<Buffer> buffer = scene.context->create_buffer(PI_MEM_FLAGS_HOST_PTR_USE, sizeof sum,
                                                      reinterpret_cast<std::byte *>(&sum));
    const Opaque<Mem> *handle = to_handle<Api>(*buffer);
    const size_t one = 1;
    int n = 7;
    set_argument<Api>(*kernel, 0, sizeof handle, static_cast<const void *>(&handle));
    set_argument<Api>(*kernel, 1, sizeof n, &n);
    const Operation launch =
        checked_launch(*scene.context, scene.device, *kernel, {1, nullptr, &one, nullptr})
            .capture();

    n = 1000;
    set_argument<Api>(*kernel, 1, sizeof n, &n);
    kernel->clear_arguments();
    kernel = {};
    buffer = {};
    for (int i = 0; i < 3; ++i)
        scene.queue->enqueue(PI_COMMAND_TYPE_NDRANGE_KERNEL, Operation(launch), {});
    scene.queue->finish();
    assert_int_equal(sum, 21);
}

void an_image_array_is_not_a_plain_image(void ** /*state*/) {
    const ImageType plain = ImageLayout{PI_MEM_TYPE_IMAGE2D}.parameter_type();
    const auto type_of = [](const char *name) { return Parameter{"image", name}.image_type; };
    assert_true(type_of("image2d_t") == plain);
    assert_true(type_of("image2d_array_t") == (ImageType{2, ImageType::array}));
    assert_false(type_of("image2d_array_t") == plain);
    assert_false(type_of("image3d_t") == plain);
    assert_false(type_of("image_in").has_value());
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(each_front_has_its_own_word_in_one_object),
        cmocka_unit_test(a_call_may_return_its_handle_and_put_its_code_in_errcode_ret),
        cmocka_unit_test(a_wait_list_has_the_handles_of_its_front),
        cmocka_unit_test(a_captured_launch_keeps_its_arguments_and_runs_again),
        cmocka_unit_test(an_image_array_is_not_a_plain_image),
    };
    add_client();
    const int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    return remove_client() ? failures : 1;
}
