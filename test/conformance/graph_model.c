// Random graphs, replayed and updated at random, against plain host memory. A command depends only
// on those whose data it touches, so a device that drops a dependency gets other values.
#include "graphs.h"

enum { CELLS = 5, INTS = 16, GRAPHS = 8, MOST_NODES = 24, STEPS = 150 };

typedef enum { ADD, SHIFT, COPY, FILL, WRITE, KINDS } Kind;

typedef struct {
    Kind kind;
    size_t target, source; // cells
    size_t first, count;   // of the ints
    uint32_t number;
    const uint32_t *host;
    pi_ext_sync_point point;
} Node;

typedef struct {
    pi_ext_command_buffer handle;
    Node nodes[MOST_NODES];
    size_t size;
} Graph;

static pi_mem buffers[CELLS];
static uint32_t model[CELLS][INTS];
static pi_kernel add, shift;

static void run_on_host(const Node *node) {
    uint32_t *target = model[node->target];
    if (node->kind == SHIFT)
        *target = *target * 10 + node->number;
    for (size_t i = node->first; node->kind != SHIFT && i < node->first + node->count; ++i)
        target[i] = node->kind == ADD    ? target[i] + node->number
                    : node->kind == COPY ? model[node->source][i]
                    : node->kind == FILL ? node->number
                                         : node->host[i];
}

static void choose_values(Node *node) {
    node->first = node->kind == SHIFT ? 0 : random_below(4);
    node->count = node->kind == SHIFT ? 1 : random_below(INTS - node->first + 1);
    node->number = random_below(UINT32_MAX);
}

static pi_kernel kernel_for(const Node *node) {
    pi_kernel kernel = node->kind == ADD ? add : shift;
    set_mem(kernel, 0, buffers[node->target]);
    SET_VALUE(kernel, 1, uint32_t, node->number);
    return kernel;
}

static bool conflict(const Node *a, const Node *b) {
    return a->target == b->target || a->target == b->source || a->source == b->target;
}

static void record(Graph *graph, Node *node) {
    pi_ext_sync_point points[MOST_NODES];
    pi_uint32 count = 0;
    for (const Node *earlier = graph->nodes; earlier < node; ++earlier)
        if (conflict(earlier, node))
            points[count++] = earlier->point;
    const pi_ext_sync_point *waits = count ? points : NULL;
    const size_t offset = 4 * node->first, size = 4 * node->count;
    pi_mem target = buffers[node->target];
    if (node->kind == COPY)
        OK(pi->piextCommandBufferMemBufferCopy(graph->handle, buffers[node->source], target, offset,
                                               offset, size, count, waits, &node->point));
    else if (node->kind == FILL)
        OK(pi->piextCommandBufferMemBufferFill(graph->handle, target, &node->number, 4, offset,
                                               size, count, waits, &node->point));
    else if (node->kind == WRITE)
        OK(pi->piextCommandBufferMemBufferWrite(graph->handle, target, offset, size,
                                                node->host + node->first, count, waits,
                                                &node->point));
    else
        OK(pi->piextCommandBufferNDRangeKernel(graph->handle, kernel_for(node), 1, &node->first,
                                               &node->count, NULL, count, waits, &node->point));
}

// A graph that writes from the host's memory is one that a GPU replays in order.
static void make_graph(Graph *graph, bool uses_host) {
    *graph = (Graph){new_graph(), .size = 1 + random_below(MOST_NODES)};
    for (Node *node = graph->nodes; node < graph->nodes + graph->size; ++node) {
        node->kind = random_below(uses_host ? KINDS : WRITE);
        node->source = node->target = random_below(CELLS);
        if (node->kind == COPY)
            node->source = (node->target + 1 + random_below(CELLS - 1)) % CELLS;
        node->host = (uint32_t *)noise(sizeof *model);
        choose_values(node);
        record(graph, node);
    }
    finalize(graph->handle);
}

static void update(Graph *graph) {
    Node *node = &graph->nodes[random_below(graph->size)];
    if (node->kind != ADD && node->kind != SHIFT)
        return;
    if (random_below(4) == 0)
        node->kind = node->kind == ADD ? SHIFT : ADD;
    choose_values(node);
    OK(ext->pinionCommandBufferUpdateLaunch(graph->handle, node->point, kernel_for(node), 1,
                                            &node->first, &node->count, NULL));
}

static void check_cells(const pi_event *last) {
    OK(pi->piEventsWait(1, last));
    for (int i = 0; i < CELLS; ++i)
        assert_memory_equal(read_buffer(buffers[i]), model[i], sizeof *model);
}

TEST(random_graphs_match_a_host_model) {
    add = load_kernel("basic", "add");
    shift = load_kernel("basic", "append_digit");
    memcpy(model, noise(sizeof model), sizeof model);
    for (int i = 0; i < CELLS; ++i)
        buffers[i] = new_buffer(sizeof *model, model[i]);
    Graph *graphs = scratch(GRAPHS * sizeof *graphs);
    for (int i = 0; i < GRAPHS; ++i)
        make_graph(&graphs[i], i % 4 == 0);
    const pi_queue queues[] = {new_queue(0), new_queue(0), new_queue(OUT_OF_ORDER)};

    // Each replay waits for the one before. While a gate is shut they pile up, and updates pass
    // them.
    pi_event gate = new_user_event(), *last = &gate;
    for (int step = 0; step < STEPS; ++step) {
        Graph *graph = &graphs[random_below(GRAPHS)];
        for (uint32_t updates = random_below(4); updates > 0; --updates)
            update(graph);
        pi_event *event = event_slot();
        OK(pi->piextEnqueueCommandBuffer(graph->handle, queues[random_below(LENGTH(queues))], 1,
                                         last, event));
        last = event;
        for (size_t i = 0; i < graph->size; ++i)
            run_on_host(&graph->nodes[i]);
        if (random_below(3) != 0 && step != STEPS - 1)
            continue;
        if (gate)
            OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
        check_cells(last);
        gate = random_below(2) && step != STEPS - 1 ? new_user_event() : NULL;
        last = gate ? &gate : last;
    }
}
