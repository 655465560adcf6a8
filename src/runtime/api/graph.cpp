// The C interface of a managed device's graphs. program.cpp and memory.cpp record into them.
#include "runtime/api/handles.h"

using namespace pinion;
using namespace pinion::runtime;

pi_result pinion_record_begin(pinion_device *device, pinion_graph **graph) {
    return create(__func__, graph, [&] { return Graph::begin(session_of(device)); });
}

pi_result pinion_record_end(pinion_graph *graph) {
    return guarded(__func__, [&] { required(graph, "graph").graph->end(); });
}

void pinion_graph_release(pinion_graph *graph) {
    discard(graph);
}

pi_result pinion_replay(pinion_graph *graph) {
    return guarded(__func__, [&] { required(graph, "graph").graph->replay({}); });
}

pi_result pinion_enqueue_replay(const pinion_order *order, pinion_graph *graph) {
    return guarded(__func__, [&] {
        Graph &recorded = *required(graph, "graph").graph;
        with_order(order, recorded.session(),
                   [&](const Order &checked) { recorded.replay(checked); });
    });
}

pi_ext_command_buffer pinion_graph_get_handle(const pinion_graph *graph) {
    return graph ? graph->graph->handle() : nullptr;
}

size_t pinion_graph_get_size(const pinion_graph *graph) {
    return graph ? graph->graph->size() : 0;
}
