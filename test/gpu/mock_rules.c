// Each rule of the mocks, broken on purpose with raw calls.
#include "vendor.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef __HIP_PLATFORM_AMD__
#undef cuEventElapsedTime // which the header turns into a later form
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);
#undef cuGraphAddKernelNode // likewise
#undef cuGraphExecKernelNodeSetParams
CUresult cuGraphAddKernelNode(CUgraphNode *, CUgraph, const CUgraphNode *, size_t,
                              const CUDA_KERNEL_NODE_PARAMS_v1 *);
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec, CUgraphNode,
                                        const CUDA_KERNEL_NODE_PARAMS_v1 *);
#endif

#define GIVES(result, call) assert_int_equal(call, result)
#define BREAKS(rule, call)                          \
    do {                                            \
        assert_int_equal(gpu_mock.broken_rules, 0); \
        (void)(call);                               \
        assert_int_equal(gpu_mock.broken_rules, 1); \
        gpu_mock.broken_rules = 0;                  \
        assert_contains(gpu_mock.last_rule, rule);  \
    } while (0)

static int *memory;
static Stream stream;

// The mock is wiped afterwards, so these tests need not tidy up.
static void wipe(void) {
    select_device(-1);
    gpu_mock.blocks_on_pageable = false;
    gpu_mock.hip_release = 0;
    gpu_mock.registers = 32;
    gpu_mock.reset();
}

static void begin(void) {
    at_test_end(wipe);
    retain_primary(0);
    select_device(0);
    memory = raw_allocate(64);
    stream = raw_stream();
}

// Gives a status as from waitpid.
static int in_a_child(void (*action)(void)) {
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        close(STDERR_FILENO);
        action();
        exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

static void touch_memory(void) {
    *(volatile int *)memory = 1;
}

TEST(mock_device_memory_faults_on_the_host_and_is_poisoned_and_barely_aligned) {
    begin();
    assert_int_equal(WTERMSIG(in_a_child(touch_memory)), SIGSEGV);
    assert_int_equal((uintptr_t)memory % 512, 256);
    unsigned got = 0;
    RAW(raw_copy(&got, memory, sizeof got, stream));
    RAW(raw_synchronize(stream));
    assert_int_equal(got, 0xA5A5A5A5);
}

static void leave_nothing(void) {
    gpu_mock.reset();
}

static void leave_a_leak(void) {
    gpu_mock.reset();
    retain_primary(0);
    raw_allocate(1);
    release_primary(0);
}

static void leave_a_broken_rule(void) {
    raw_free(memory + 1);
    gpu_mock.reset();
}

TEST(mock_leaks_and_broken_rules_fail_the_process) {
    begin();
    assert_int_equal(in_a_child(leave_nothing), 0);
    assert_int_equal(WEXITSTATUS(in_a_child(leave_a_leak)), 1);
    assert_int_equal(WEXITSTATUS(in_a_child(leave_a_broken_rule)), 1);
}

TEST(mock_work_is_deferred_and_streams_are_unordered) {
    begin();
    Stream other = raw_stream();
    int source = 1, got = 0;
    RAW(raw_copy(memory, &source, sizeof source, stream));
    RAW(raw_copy(&got, memory, sizeof got, other));
    assert_int_equal(gpu_mock.pending_operations, 2);
    RAW(raw_synchronize(other));
    assert_int_not_equal(got, 1);
    source = 2; // pageable memory is read late
    RAW(raw_copy(&got, memory, sizeof got, stream));
    RAW(raw_destroy_stream(stream)); // its work goes on
    BREAKS("not a live object", raw_synchronize(stream));
    BREAKS("while pending work uses it", raw_free(memory));
    assert_int_equal(got, 2);
}

TEST(mock_copies_block_between_hosts_and_on_request_with_pageable_memory) {
    begin();
    int source = 1, got = 0;
    RAW(raw_copy(&got, &source, sizeof got, stream));
    assert_int_equal(got, 1);
    gpu_mock.blocks_on_pageable = true;
    RAW(raw_fill(memory, 5, 1, stream));
    RAW(raw_copy(&got, memory, sizeof got, stream));
    assert_int_equal(got, 5);
}

TEST(mock_waits_bind_to_the_record_of_their_moment) {
    begin();
    Stream other = raw_stream();
    Event event = raw_event(0);
    int got = 0;
    RAW(raw_query(event)); // never recorded, so it is no gate
    RAW(raw_wait(other, event, 0));
    RAW(raw_fill(memory, 1, 1, stream));
    RAW(raw_record(event, stream));
    RAW(raw_wait(other, event, 0));
    RAW(raw_fill(memory, 2, 1, stream));
    RAW(raw_record(event, stream));
    GIVES(600, raw_query(event));
    RAW(raw_copy(&got, memory, sizeof got, other));
    RAW(raw_synchronize(other));
    assert_int_equal(got, 1);
}

TEST(mock_times_need_two_finished_timed_events) {
    begin();
    Event timed = raw_event(0), untimed = raw_event(2);
    float time = 0;
#define ELAPSED(start, end) EITHER(cuEventElapsedTime, hipEventElapsedTime)(&time, start, end)
    GIVES(400, ELAPSED(timed, timed));
    RAW(raw_record(timed, stream));
    RAW(raw_record(untimed, stream));
    GIVES(600, ELAPSED(timed, timed));
    RAW(raw_synchronize(stream));
    GIVES(400, ELAPSED(timed, untimed));
    RAW(ELAPSED(timed, timed));
}

static void *fill_on_another_thread(void *result) {
    *(int *)result = raw_fill(memory, 0, 1, stream);
    return NULL;
}

TEST(mock_contexts_are_per_thread_and_own_their_objects) {
    begin();
    int result = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, fill_on_another_thread, &result);
    pthread_join(thread, NULL);
    assert_int_equal(result, 201);
    assert_int_equal(gpu_mock.broken_rules, EITHER(0, 1));
    gpu_mock.broken_rules = 0;

    Event event = raw_event(0);
    retain_primary(1);
    select_device(1);
    BREAKS("another device was current", raw_fill(memory, 0, 1, stream));
    GIVES(400, raw_record(event, NULL));
    release_primary(1);
    GIVES(EITHER(709, 0), raw_synchronize(NULL));
    BREAKS("released too often", EITHER(cuDevicePrimaryCtxRelease, hipDevicePrimaryCtxRelease)(1));
}

TEST(mock_ranges_sizes_and_frees_are_checked) {
    begin();
    EITHER(CUdeviceptr, void *) none = 0;
    GIVES(EITHER(1, 0), EITHER(cuMemAlloc, hipMalloc)(&none, 0));
    GIVES(2, EITHER(cuMemAlloc, hipMalloc)(&none, gpu_mock.memory_size));
    BREAKS("more managed memory",
           EITHER(cuMemAllocManaged, hipMallocManaged)(&none, gpu_mock.memory_size, 1));
    GIVES(1, raw_fill((char *)memory + 2, 0, 1, stream));
    GIVES(1, raw_fill(scratch(4), 0, 1, stream));
    BREAKS("not inside a live allocation", raw_fill(memory, 0, 17, stream));
    BREAKS("not the start", raw_free(memory + 1));
    BREAKS("that this call frees", EITHER(cuMemFreeHost, hipHostFree)(memory));
    RAW(raw_free(memory));
    BREAKS("not inside a live allocation", raw_copy(scratch(4), memory, 4, stream));
}

TEST(mock_the_nth_call_fails_once) {
    begin();
    gpu_mock.fail_in = 2;
    for (int call = 1; call <= 3; ++call)
        GIVES(call == 2 ? 2 : 0, raw_fill(memory, 0, 1, stream));
}

// The plugin loads the module, which saves these tests from compiling one.
static void *function_of(const char *name) {
    pi_native_handle native = 0;
    OK(pi->piextKernelGetNativeHandle(load_kernel("basic", name), &native));
    return (void *)native;
}

static int raw_launch(void *function, unsigned rows, unsigned threads, unsigned shared,
                      void *values) {
    int amount = 1;
    pinion_gpu_grid grid = {{0}, {threads, rows, 1}, {threads, 1, 1}, {1, rows, 1}, 2};
    return EITHER(cuLaunchKernel, hipModuleLaunchKernel)(function, 1, rows, 1, threads, 1, 1,
                                                         shared, stream,
                                                         (void *[]){&values, &amount, &grid}, NULL);
}

TEST(mock_launches_are_held_to_their_limits) {
    begin();
    void *add = function_of("add");
    GIVES(1, raw_launch(add, 0, 1, 0, memory));
    GIVES(1, raw_launch(add, 65536, 1, 0, memory));
    GIVES(1, raw_launch(add, 1, 1025, 0, memory));
    GIVES(1, raw_launch(add, 1, 1, 100 << 10, memory));
    gpu_mock.registers = 128;
    GIVES(EITHER(701, 719), raw_launch(add, 1, 1024, 0, memory));
    RAW(raw_launch(add, 1, 1, 0, memory));
    RAW(raw_synchronize(stream)); // none of those was sticky
#ifndef __HIP_PLATFORM_AMD__
    RAW(cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 48 << 10));
    GIVES(1, raw_launch(add, 1, 1, 49 << 10, memory));
#endif
}

typedef EITHER(CUgraph, hipGraph_t) Graph;
typedef EITHER(CUgraphNode, hipGraphNode_t) Node;
typedef EITHER(CUgraphExec, hipGraphExec_t) Executable;
#define GRAPH(name) EITHER(cuGraph##name, hipGraph##name)

static Graph raw_graph(void) {
    Graph graph = NULL;
    RAW(GRAPH(Create)(&graph, 0));
    return graph;
}

static Executable raw_executable(Graph graph) {
    Executable executable = NULL;
    RAW(GRAPH(InstantiateWithFlags)(&executable, graph, 0));
    return executable;
}

static int raw_fill_node(Node *node, Graph graph, size_t count, const Node *after, unsigned value,
                         unsigned element_size) {
    const EITHER(CUDA_MEMSET_NODE_PARAMS, hipMemsetParams) fill = {.dst = ADDRESS(memory),
                                                                   .value = value,
                                                                   .elementSize = element_size,
                                                                   .width = 1,
                                                                   .height = 1};
#ifdef __HIP_PLATFORM_AMD__
    return hipGraphAddMemsetNode(node, graph, after, count, &fill);
#else
    CUcontext current = NULL;
    RAW(cuCtxGetCurrent(&current));
    return cuGraphAddMemsetNode(node, graph, after, count, &fill, current);
#endif
}

// With an `executable`, it updates the node.
static int raw_kernel_node(Node *node, Graph graph, Executable executable, void *add, int amount) {
    pinion_gpu_grid grid = {{0}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, 1};
    void *parameters[] = {&memory, &amount, &grid};
#ifdef __HIP_PLATFORM_AMD__
    const hipKernelNodeParams kernel = {{1, 1, 1}, NULL, add, {1, 1, 1}, parameters};
#else
    const CUDA_KERNEL_NODE_PARAMS_v1 kernel = {add, 1, 1, 1, 1, 1, 1, 0, parameters};
#endif
    if (executable)
        return EITHER(cuGraphExecKernelNodeSetParams,
                      hipGraphExecKernelNodeSetParams)(executable, *node, &kernel);
    return EITHER(cuGraphAddKernelNode, hipGraphAddKernelNode)(node, graph, NULL, 0, &kernel);
}

static int first_int(void) {
    int value = 0;
    RAW(raw_copy(&value, memory, sizeof value, stream));
    RAW(raw_synchronize(stream));
    return value;
}

TEST(mock_graph_nodes_keep_only_their_dependencies_which_are_checked) {
    begin();
    Graph graph = raw_graph();
    Node first = NULL, node = NULL;
    RAW(raw_fill_node(&first, graph, 0, NULL, 1, 4));
    GIVES(1, raw_fill_node(&node, graph, 2, (Node[]){first, first}, 2, 4));
    GIVES(1, raw_fill_node(&node, raw_graph(), 1, &first, 2, 4));
    GIVES(1, raw_fill_node(&node, graph, 0, NULL, 2, 8));
    RAW(raw_fill_node(&node, graph, 0, NULL, 2, 4));
    Executable unordered = raw_executable(graph);
    RAW(raw_fill_node(&node, graph, 1, &first, 3, 4));
    RAW(GRAPH(Launch)(unordered, stream));
    assert_int_equal(first_int(), 1);
    RAW(GRAPH(Launch)(raw_executable(graph), stream));
    assert_int_equal(first_int(), 3);
    RAW(raw_free(memory));
    BREAKS("which it uses, had gone", GRAPH(Launch)(unordered, stream));
}

TEST(mock_graph_updates_need_the_original_node_and_spare_earlier_launches) {
    begin();
    void *add = function_of("add");
    Graph graph = raw_graph();
    Node node = NULL, foreign = NULL;
    RAW(raw_kernel_node(&node, graph, NULL, add, 1));
    RAW(raw_kernel_node(&foreign, raw_graph(), NULL, add, 1));
    Executable executable = raw_executable(graph);
    RAW(raw_fill(memory, 0, 1, stream));
    RAW(GRAPH(Launch)(executable, stream));
    GIVES(1, raw_kernel_node(&foreign, NULL, executable, add, 100));
    RAW(raw_kernel_node(&node, NULL, executable, add, 10));
    RAW(GRAPH(Launch)(executable, stream));
    RAW(GRAPH(Destroy)(graph));
    BREAKS("not a live object", raw_kernel_node(&node, NULL, executable, add, 100));
#ifdef __HIP_PLATFORM_AMD__
    BREAKS("in flight", hipGraphExecDestroy(executable));
#else
    RAW(cuGraphExecDestroy(executable));
#endif
    assert_int_equal(first_int(), 11);
}

TEST(mock_faults_come_late_and_stay) {
    begin();
    gpu_mock.hip_release = 700;
    retain_primary(1);
    select_device(1);
    void *on_other_device = raw_allocate(4);
    select_device(0);
    RAW(raw_launch(function_of("add"), 1, 1, 0, on_other_device));
    RAW(raw_fill(memory, 0, 1, stream));
    GIVES(700, raw_synchronize(stream));
    GIVES(700, raw_fill(memory, 0, 1, stream));
    GIVES(700, raw_free(memory));
    select_device(1);
    GIVES(EITHER(0, 700), raw_free(on_other_device));
}

#ifdef __HIP_PLATFORM_AMD__
TEST(mock_hip_6_aborts_when_a_kernel_faults) {
    begin();
    RAW(raw_launch(function_of("add"), 1, 1, 0, scratch(4)));
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGABRT, SIG_DFL);
        _exit(raw_synchronize(stream));
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    gpu_mock.hip_release = 700;
}

#if HIP_VERSION_MAJOR == 5
TEST(mock_hip_6_refuses_the_copy_descriptor_of_hip_5) {
    begin();
    HIP_MEMCPY3D *copy = scratch(256);
    *copy = (HIP_MEMCPY3D){.srcMemoryType = hipMemoryTypeHost,
                           .srcHost = scratch(8),
                           .srcPitch = 8,
                           .srcHeight = 1,
                           .dstMemoryType = hipMemoryTypeDevice,
                           .dstDevice = memory,
                           .dstPitch = 8,
                           .dstHeight = 1,
                           .WidthInBytes = 8,
                           .Height = 1,
                           .Depth = 1};
    GIVES(1, hipDrvMemcpy3DAsync(copy, stream));
}
#endif
#else
static int copy_rows(CUmemorytype from, const void *source, size_t pitch, size_t height) {
    const CUDA_MEMCPY3D copy = {.srcMemoryType = from,
                                .srcHost = source,
                                .srcDevice = ADDRESS(source),
                                .srcPitch = pitch,
                                .srcHeight = height,
                                .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                .dstDevice = ADDRESS(memory),
                                .dstPitch = 8,
                                .dstHeight = 2,
                                .WidthInBytes = 8,
                                .Height = 2,
                                .Depth = 1};
    return cuMemcpy3DAsync(&copy, stream);
}

TEST(mock_boxes_are_held_to_their_pitches_and_types) {
    begin();
    void *host = scratch(64);
    GIVES(1, copy_rows(CU_MEMORYTYPE_HOST, host, 7, 2));
    GIVES(1, copy_rows(CU_MEMORYTYPE_HOST, host, 8, 1));
    GIVES(1, copy_rows(CU_MEMORYTYPE_HOST, host, 1ULL << 31, 2));
    BREAKS("not the type of memory", copy_rows(CU_MEMORYTYPE_DEVICE, host, 8, 2));
    BREAKS("not the type of memory", copy_rows(CU_MEMORYTYPE_HOST, memory + 8, 8, 2));
    retain_primary(1);
    select_device(1);
    void *on_other_device = raw_allocate(16);
    select_device(0);
    BREAKS("between two devices", copy_rows(CU_MEMORYTYPE_DEVICE, on_other_device, 8, 2));
    RAW(copy_rows(CU_MEMORYTYPE_HOST, host, 8, 2));
    RAW(raw_synchronize(stream));
}

TEST(mock_arrays_and_surfaces_are_checked) {
    begin();
    CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY};
    CUarray *array = &resource.res.array.hArray;
    GIVES(1, cuArray3DCreate(array, &(CUDA_ARRAY3D_DESCRIPTOR){4, 4, 0, CU_AD_FORMAT_FLOAT, 3}));
    GIVES(1, cuArray3DCreate(array, &(CUDA_ARRAY3D_DESCRIPTOR){4, 0, 4, CU_AD_FORMAT_FLOAT, 1}));
    RAW(cuArray3DCreate(array, &(CUDA_ARRAY3D_DESCRIPTOR){4, 4, 0, CU_AD_FORMAT_FLOAT, 1}));
    GIVES(1, cuSurfObjectCreate(&(CUsurfObject){0}, &resource));
}

TEST(mock_modules_and_peers_give_the_driver_s_codes) {
    begin();
    CUmodule module = NULL;
#define LOAD(text) cuModuleLoadDataEx(&module, text, 0, NULL, NULL)
    GIVES(222, LOAD(".version 9.9\n.target sm_50\n"));
    GIVES(209, LOAD(".version 7.8\n.target sm_90\n"));
    GIVES(218, LOAD(".version 7.8\n.target sm_50\n.entry k()\n{\n"));
    RAW(LOAD(".version 7.8\n.target sm_50\n"));
    GIVES(500, cuModuleGetFunction(&(CUfunction){NULL}, module, "k"));
    CUcontext peer = (CUcontext)retain_primary(1);
    GIVES(705, cuCtxDisablePeerAccess(peer));
    RAW(cuCtxEnablePeerAccess(peer, 0));
    GIVES(704, cuCtxEnablePeerAccess(peer, 0));
}
#endif

#ifndef __HIP_PLATFORM_AMD__ // the two mocks share the code, and HIP's header has the old layout
TEST(the_mock_keeps_the_rules_of_virtual_memory) {
    const size_t granule = 2 << 20;
    const CUmemLocation here = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    const CUmemAllocationProp pinned = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = here};
    CUmemGenericAllocationHandle block = 0;
    CUdeviceptr range = 0;
    begin();
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemCreate(&block, 4096, &pinned, 0));
    RAW(cuMemCreate(&block, 2 * granule, &pinned, 0));
    RAW(cuMemAddressReserve(&range, 4 * granule, 0, 0, 0));
    GIVES(CUDA_ERROR_NOT_SUPPORTED, cuMemMap(range, granule, granule, block, 0));
    RAW(cuMemMap(range, 2 * granule, 0, block, 0));
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemMap(range + granule, 2 * granule, 0, block, 0));
    RAW(cuMemMap(range + 2 * granule, 2 * granule, 0, block, 0));
    BREAKS("not mapped with access", raw_fill((void *)range, 0, 1, stream));
    RAW(cuMemSetAccess(range, 4 * granule,
                       &(CUmemAccessDesc){here, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1));
    RAW(raw_fill((void *)range, 0, 1, stream));
    BREAKS("pending work", cuMemUnmap(range, 4 * granule));
    RAW(raw_synchronize(stream));
    BREAKS("whole mappings", cuMemUnmap(range, granule));
    RAW(cuMemUnmap(range, 4 * granule));
    BREAKS("counts as mapped", cuMemAddressFree(range, 4 * granule));
}
#endif
