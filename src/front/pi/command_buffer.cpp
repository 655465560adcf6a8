// Calls on command buffers, which are the core's graphs. A sync point is the number of a node.
#include "core/checks/launch.h"
#include "front/buffers.h"
#include "front/pi/table.h"
#include "front/pi/transfers.h"
#include "front/recording.h"

namespace pinion::front::pi {
namespace {

// The order of commands comes from their sync points alone, so no queue property applies.
void piextCommandBufferCreate(Context &context, Device &device,
                              const pi_ext_command_buffer_desc *desc, Out<Graph> result) {
    context.require_device(device);
    if (desc && desc->stype != PI_EXT_STRUCTURE_TYPE_COMMAND_BUFFER_DESC)
        fail(PI_ERROR_INVALID_VALUE, "desc->stype is {}, not that of a command buffer's descriptor",
             pi_uint32{desc->stype});
    result.give(context.create_graph(device, false));
}

void piextCommandBufferFinalize(Graph &graph) {
    graph.finalize();
}

void piextCommandBufferNDRangeKernel(Graph &graph, Kernel &kernel, pi_uint32 dimensions,
                                     const size_t *offset, const size_t *global_size,
                                     const size_t *local_size, SyncPoints sync) {
    const NdRange range{dimensions, offset, global_size, local_size};
    sync.record(graph, checked_launch(graph.context(), graph.device(), kernel, range));
}

void pinionCommandBufferUpdateLaunch(Graph &graph, pi_ext_sync_point sync_point, Kernel &kernel,
                                     pi_uint32 dimensions, const size_t *offset,
                                     const size_t *global_size, const size_t *local_size) {
    const NdRange range{dimensions, offset, global_size, local_size};
    const Graph::Update update{
        sync_point, checked_launch(graph.context(), graph.device(), kernel, range).capture()};
    graph.update({&update, 1});
}

void piextCommandBufferMemBufferCopy(Graph &graph, Buffer &source, Buffer &target,
                                     size_t source_offset, size_t target_offset, size_t size,
                                     SyncPoints sync) {
    sync.record(graph, checked_buffer_copy(graph.context(), source, {{source_offset}}, target,
                                           {{target_offset}}, {size, 1, 1}));
}

void piextCommandBufferMemBufferCopyRect(Graph &graph, Buffer &source, Buffer &target,
                                         Origin source_origin, Origin target_origin, Region region,
                                         size_t source_row_pitch, size_t source_slice_pitch,
                                         size_t target_row_pitch, size_t target_slice_pitch,
                                         SyncPoints sync) {
    const Box from = box_of(source_origin, source_row_pitch, source_slice_pitch);
    const Box to = box_of(target_origin, target_row_pitch, target_slice_pitch);
    sync.record(graph,
                checked_buffer_copy(graph.context(), source, from, target, to, extent_of(region)));
}

template <class Host>
void record_transfer(Graph &graph, Buffer &buffer, size_t offset, size_t size, Host host,
                     SyncPoints sync) {
    sync.record(graph,
                checked_transfer(graph.context(), buffer, {{offset}}, host, {}, {size, 1, 1}));
}

template <class Host>
void record_rect_transfer(Graph &graph, Buffer &buffer, Origin buffer_origin, Origin host_origin,
                          Region region, size_t buffer_row_pitch, size_t buffer_slice_pitch,
                          size_t host_row_pitch, size_t host_slice_pitch, Host host,
                          SyncPoints sync) {
    const Box in_buffer = box_of(buffer_origin, buffer_row_pitch, buffer_slice_pitch);
    const Box in_host = box_of(host_origin, host_row_pitch, host_slice_pitch);
    sync.record(graph, checked_transfer(graph.context(), buffer, in_buffer, host, in_host,
                                        extent_of(region)));
}

void piextCommandBufferMemBufferFill(Graph &graph, Buffer &buffer, NotNull<const void *> pattern,
                                     size_t pattern_size, size_t offset, size_t size,
                                     SyncPoints sync) {
    sync.record(graph,
                checked_buffer_fill(graph.context(), buffer, offset, size, pattern, pattern_size));
}

void piextCommandBufferMemcpyUSM(Graph &graph, void *target, const void *source, size_t size,
                                 SyncPoints sync) {
    const Size3 extent{size, 1, 1};
    sync.record(graph,
                checked_copy({place_at(source, "source", graph.context(), {}, extent),
                              place_at(target, "target", graph.context(), {}, extent), extent}));
}

void piextCommandBufferFillUSM(Graph &graph, void *pointer, NotNull<const void *> pattern,
                               size_t pattern_size, size_t size, SyncPoints sync) {
    const Size3 extent{size, 1, 1};
    sync.record(graph, checked_fill(place_at(pointer, "pointer", graph.context(), {}, extent),
                                    extent, pattern, pattern_size));
}

void piextCommandBufferPrefetchUSM(Graph &graph, const void *pointer, size_t size,
                                   pi_usm_migration_flags flags, SyncPoints sync) {
    check_migration_flags(flags);
    sync.record(graph, checked_hint(graph.context(), {pointer, size, std::nullopt}));
}

void piextCommandBufferAdviseUSM(Graph &graph, const void *pointer, size_t size,
                                 pi_mem_advice advice, SyncPoints sync) {
    sync.record(graph, checked_hint(graph.context(), {pointer, size, advice}));
}

void piextEnqueueCommandBuffer(Graph &graph, Queue &queue, Ordering ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_EXT_COMMAND_BUFFER, graph.replay_for(queue));
}

} // namespace

void bind_command_buffers(Table &table) {
    PINION_BIND(piextCommandBufferCreate);
    PINION_BIND_AS(piextCommandBufferRetain, retain<Graph>);
    PINION_BIND_AS(piextCommandBufferRelease, release<Graph>);
    PINION_BIND(piextCommandBufferFinalize);
    PINION_BIND(piextCommandBufferNDRangeKernel);
    PINION_BIND(pinionCommandBufferUpdateLaunch);
    PINION_BIND(piextCommandBufferMemBufferCopy);
    PINION_BIND(piextCommandBufferMemBufferCopyRect);
    PINION_BIND_AS(piextCommandBufferMemBufferRead, record_transfer<void *>);
    PINION_BIND_AS(piextCommandBufferMemBufferWrite, record_transfer<const void *>);
    PINION_BIND_AS(piextCommandBufferMemBufferReadRect, record_rect_transfer<void *>);
    PINION_BIND_AS(piextCommandBufferMemBufferWriteRect, record_rect_transfer<const void *>);
    PINION_BIND(piextCommandBufferMemBufferFill);
    PINION_BIND(piextCommandBufferMemcpyUSM);
    PINION_BIND(piextCommandBufferFillUSM);
    PINION_BIND(piextCommandBufferPrefetchUSM);
    PINION_BIND(piextCommandBufferAdviseUSM);
    PINION_BIND(piextEnqueueCommandBuffer);
}

} // namespace pinion::front::pi
