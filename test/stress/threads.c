// Threads that share everything.
#include "graphs.h"
#include "racing.h"

enum { CELLS = 12, INTS = 64, QUEUES = 4 };

static atomic_int callbacks_set, callbacks_run;

// A buffer, what each of its ints will hold, and the command after which they will.
typedef struct {
    pthread_mutex_t mutex;
    pi_mem buffer;
    int value;
    pi_event last;
} Cell;

static Cell cells[CELLS];
static pi_queue queues[QUEUES];
static pi_program program;

static void count_callback(pi_event event, pi_int32 status, void *unused) {
    (void)event, (void)unused;
    EXPECT(status == PI_EVENT_COMPLETE);
    ++callbacks_run;
}

// Enqueues a random command on two cells, which the caller has locked.
static pi_event change(unsigned *seed, pi_kernel kernel, Cell *a, Cell *b, pi_event gate) {
    pi_queue on = queues[rand_r(seed) % QUEUES];
    const pi_event waits[] = {a->last, b->last, gate};
    const pi_uint32 count = gate ? 3 : 2;
    const size_t size = INTS * sizeof(int);
    const int number = rand_r(seed) % 100;
    pi_event done = NULL;
    switch (rand_r(seed) % 5) {
    case 0:
        TRY(pi->piEnqueueMemBufferFill(on, a->buffer, &number, sizeof number, 0, size, count, waits,
                                       &done));
        a->value = number;
        break;
    case 1:
        TRY(pi->piEnqueueMemBufferCopy(on, a->buffer, b->buffer, 0, 0, size, count, waits, &done));
        b->value = a->value;
        break;
    case 2: TRY(pi->piEnqueueEventsWaitWithBarrier(on, count, waits, &done)); break;
    default:
        TRY(pi->piextKernelSetArgMemObj(kernel, 0, NULL, &b->buffer));
        TRY(pi->piKernelSetArg(kernel, 1, sizeof number, &number));
        TRY(pi->piEnqueueKernelLaunch(on, kernel, 1, NULL, &(size_t){INTS}, NULL, count, waits,
                                      &done));
        b->value += number;
    }
    return done;
}

static void follow(Cell *cell, pi_event event) {
    TRY(pi->piEventRetain(event));
    TRY(pi->piEventRelease(cell->last));
    cell->last = event;
    pthread_mutex_unlock(&cell->mutex);
}

static void check(Cell *cell, pi_queue on) {
    int ints[INTS];
    pthread_mutex_lock(&cell->mutex);
    TRY(pi->piEnqueueMemBufferRead(on, cell->buffer, PI_TRUE, 0, sizeof ints, ints, 1, &cell->last,
                                   NULL));
    EXPECT(ints[0] == cell->value && ints[INTS - 1] == cell->value);
    pthread_mutex_unlock(&cell->mutex);
}

static void *grow_the_graph(void *seed) {
    pi_kernel kernel = NULL;
    TRY(pi->piKernelCreate(program, "add", &kernel));
    for (int left = amount(500, 20000); left > 0 && !failed_line; --left) {
        Cell *a = &cells[rand_r(seed) % (CELLS - 1)];
        Cell *b = a + 1 + rand_r(seed) % (cells + CELLS - a - 1);
        pi_event gate = NULL;
        if (rand_r(seed) % 8 == 0)
            TRY(ext->pinionUserEventCreate(context, &gate));
        pthread_mutex_lock(&a->mutex);
        pthread_mutex_lock(&b->mutex);
        pi_event done = change(seed, kernel, a, b, gate);
        follow(a, done);
        follow(b, done);
        if (gate)
            TRY(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE) ?: pi->piEventRelease(gate));

        pi_queue some = queues[rand_r(seed) % QUEUES];
        switch (rand_r(seed) % 16) {
        case 0: TRY(pi->piEventsWait(1, &done)); break;
        case 1: TRY(pi->piQueueFinish(some)); break;
        case 2: TRY(pi->piQueueFlush(some)); break;
        case 3: check(a, some); break;
        case 4:
            ++callbacks_set;
            TRY(pi->piEventSetCallback(done, PI_EVENT_COMPLETE, count_callback, NULL));
            break;
        default: break;
        }
        TRY(pi->piEventRelease(done));
    }
    TRY(pi->piKernelRelease(kernel));
    return NULL;
}

TEST(a_random_graph_from_eight_threads_agrees_with_the_host) {
    program = load_program("basic");
    for (int i = 0; i < QUEUES; ++i)
        queues[i] = new_queue(i % 2 ? OUT_OF_ORDER : 0);
    for (Cell *cell = cells; cell < cells + CELLS; ++cell) {
        *cell = (Cell){PTHREAD_MUTEX_INITIALIZER, new_buffer(INTS * sizeof(int), NULL)};
        OK(pi->piEnqueueEventsWait(queue, 0, NULL, &cell->last));
    }
    run_threads(grow_the_graph);
    for (Cell *cell = cells; cell < cells + CELLS; ++cell) {
        check(cell, queue);
        OK(pi->piEventRelease(cell->last));
    }
    await_count(&callbacks_run, callbacks_set);
    assert_int_equal(failed_line, 0);
    report((long)THREADS * amount(500, 20000), "commands from eight threads");
}

static pi_ext_command_buffer shared_graph;
static pi_ext_sync_point launch_of[THREADS];
static atomic_int next_thread;

// Each thread switches its own launch between the first int of its cell and all of them. Every
// thread's replays run that launch, and must each see one form or the other.
static void *update_and_replay(void *seed) {
    const int own = next_thread++;
    pi_kernel kernel = NULL;
    TRY(pi->piKernelCreate(program, "count", &kernel));
    TRY(pi->piextKernelSetArgMemObj(kernel, 0, NULL, &cells[own].buffer));
    for (int left = amount(100, 4000); left > 0 && !failed_line; --left) {
        pi_queue on = queues[rand_r(seed) % QUEUES];
        const size_t items = left % 2 ? INTS : 1;
        pi_event gate = NULL, done = NULL;
        TRY(ext->pinionCommandBufferUpdateLaunch(shared_graph, launch_of[own], kernel, 1, NULL,
                                                 &items, NULL));
        if (rand_r(seed) % 8 == 0)
            TRY(ext->pinionUserEventCreate(context, &gate));
        TRY(pi->piextEnqueueCommandBuffer(shared_graph, on, gate != NULL, gate ? &gate : NULL,
                                          &done));
        if (gate)
            TRY(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE) ?: pi->piEventRelease(gate));
        if (rand_r(seed) % 4 == 0)
            TRY(pi->piEventsWait(1, &done));
        TRY(pi->piEventRelease(done));
    }
    TRY(pi->piKernelRelease(kernel));
    return NULL;
}

TEST(eight_threads_update_and_replay_one_command_buffer) {
    program = new_program("kernel void count(global int *n) { atomic_inc(n + get_global_id(0)); }");
    OK(pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
    pi_kernel kernel = kernel_of(program, "count");
    for (int i = 0; i < QUEUES; ++i)
        queues[i] = new_queue(i % 2 ? OUT_OF_ORDER : 0);
    shared_graph = new_graph();
    for (int i = 0; i < THREADS; ++i) {
        set_mem(kernel, 0, cells[i].buffer = new_buffer(INTS * sizeof(int), NULL));
        launch_of[i] = record_launch(shared_graph, kernel, 1, i != 0, &launch_of[i / 3]);
    }
    finalize(shared_graph);
    next_thread = 0;
    run_threads(update_and_replay);
    for (int i = 0; i < QUEUES; ++i)
        OK(pi->piQueueFinish(queues[i]));
    const int replays = THREADS * amount(100, 4000);
    for (int i = 0; i < THREADS; ++i) {
        const int *counts = read_buffer(cells[i].buffer);
        assert_int_equal(counts[0], replays);
        assert_in_range(counts[1], amount(100, 4000) / 2, replays);
        assert_int_equal(counts[INTS - 1], counts[1]);
    }
    report(replays, "replays from eight threads");
}

static void *share_the_devices(void *seed) {
    for (int left = amount(40, 1000); left > 0 && !failed_line; --left) {
        pinion_device *own = NULL;
        pinion_program *shared = NULL;
        pinion_memory *memory = NULL;
        pinion_graph *graph = NULL;
        int ints[INTS] = {[INTS - 1] = left};
        const int number = rand_r(seed) % 100;
        TRY((number % 2 ? pinion_acquire(devices, "all", PINION_FOREVER, &own) : pinion_choose(devices, NULL, &own))
                ?: pinion_device_get_program(own, "basic", &shared)
                ?: pinion_allocate(own, sizeof ints, ints, &memory)
                ?: (number % 3 ? PI_SUCCESS : pinion_record_begin(own, &graph))
                ?: pinion_run(shared, "add", PINION_GRID(INTS), PINION_ARGUMENTS(PINION_MEMORY(memory), PINION_VALUE(number)))
                ?: (graph ? pinion_record_end(graph) ?: pinion_replay(graph) : PI_SUCCESS)
                ?: pinion_read(memory, ints, sizeof ints)
                ?: number % 16 == 0 ? pinion_device_trim(own) : PI_SUCCESS);
        EXPECT(ints[0] == number && ints[INTS - 1] == left + number);
        pinion_close(own);
        pinion_program_release(shared);
        pinion_memory_release(memory);
        pinion_graph_release(graph);
    }
    return NULL;
}

TEST(eight_threads_share_a_device_manager) {
    pinion_code code = {sizeof code};
    code.binary = binary_of(load_program("basic"), &code.binary_size);
    use_devices("");
    DONE(pinion_device_manager_set_list(devices, "all", "+*"));
    DONE(pinion_device_manager_add_program(devices, "basic", &code));
    run_threads(share_the_devices);
    report((long)THREADS * amount(40, 1000), "managed jobs from eight threads");
}

static void *set_and_wait(void *gate) {
    TRY(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    TRY(pi->piQueueFinish(queues[0]) ?: pi->piQueueFinish(queues[1]));
    return NULL;
}

TEST(a_long_chain_of_events_needs_no_deep_stack) {
    const int length = amount(20000, 100000);
    pi_event gate = new_user_event(), last = gate;
    queues[0] = queue;
    queues[1] = new_queue(OUT_OF_ORDER);
    OK(pi->piEventRetain(last));
    for (int i = 0; i < length; ++i) {
        pi_event before = last;
        OK(pi->piEnqueueEventsWait(queues[i % 2], 1, &before, &last));
        OK(pi->piEventRelease(before));
    }
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    failed_line = 0;
    assert_int_equal(pthread_create(&thread, &small, set_and_wait, gate), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small);
    assert_int_equal(failed_line, 0);
    assert_int_equal(status_of(last), PI_EVENT_COMPLETE);
    OK(pi->piEventRelease(last));
    report(length, "events in a chain");
}
