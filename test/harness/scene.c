#include "scene.h"

#include "../conformance/images.h"

static pi_result make_objects(Scene *s) {
    const pi_image_desc desc = shape(3, 2, 0);
    const pi_queue_properties flags = OUT_OF_ORDER | PI_QUEUE_FLAG_PROFILING_ENABLE;
    return pi->piContextCreate(NULL, 1, &device, NULL, NULL, &s->context)
               ?: pi->piQueueCreate(s->context, device, flags, &s->queue)
               ?: pi->piProgramCreateWithBinary(s->context, 1, &device, &s->size, &s->binary, 0, NULL, NULL, &s->program)
               ?: pi->piProgramBuild(s->program, 0, NULL, "", NULL, NULL)
               ?: pi->piKernelCreate(s->program, "add", &s->kernel)
               ?: pi->piextUSMSharedAlloc(&s->usm, s->context, device, NULL, 24, 0)
               ?: pi->piMemBufferCreate(s->context, PI_MEM_FLAGS_HOST_PTR_COPY, 24, s->result, &s->buffer, NULL)
               ?: pi->piMemBufferPartition(s->buffer, 0, PI_BUFFER_CREATE_TYPE_REGION, &(pi_buffer_region_struct){0, 8}, &s->part)
               ?: pi->piMemImageCreate(s->context, PI_MEM_FLAGS_HOST_PTR_COPY, &FORMAT(R, SIGNED_INT32), &desc, s->result, &s->image)
               ?: pi->piSamplerCreate(s->context, (pi_sampler_properties[]){0}, &s->sampler)
               ?: ext->pinionUserEventCreate(s->context, &s->gate);
}

// Adds 4 to the USM and then, after an update, 6.
static pi_result play_graph(Scene *s) {
    const size_t six = 6;
    pi_ext_sync_point at = 0;
    return pi->piKernelSetArg(s->kernel, 1, sizeof(int), &(int){4})
               ?: pi->piextCommandBufferCreate(s->context, device, NULL, &s->graph)
               ?: pi->piextCommandBufferMemBufferFill(s->graph, s->buffer, "x", 1, 0, 8, 0, NULL, &at)
               ?: pi->piextCommandBufferMemBufferCopy(s->graph, s->part, s->buffer, 0, 8, 8, 1, &at, &at)
               ?: pi->piextCommandBufferNDRangeKernel(s->graph, s->kernel, 1, NULL, &six, NULL, 1, &at, &at)
               ?: pi->piextCommandBufferFinalize(s->graph)
               ?: pi->piextEnqueueCommandBuffer(s->graph, s->queue, NO_EVENTS)
               ?: pi->piKernelSetArg(s->kernel, 1, sizeof(int), &(int){6})
               ?: ext->pinionCommandBufferUpdateLaunch(s->graph, at, s->kernel, 1, NULL, &six, NULL)
               ?: pi->piEnqueueEventsWaitWithBarrier(s->queue, NO_EVENTS)
               ?: pi->piextEnqueueCommandBuffer(s->graph, s->queue, NO_EVENTS)
               ?: pi->piQueueFinish(s->queue);
}

pi_result play_scene(Scene *s) {
    const size_t origin[3] = {0}, region[] = {3, 2, 1}, six = 6;
    uint64_t time = 0;
    void *mapped = NULL;
    return make_objects(s)
               ?: pi->piEnqueueMemBufferMap(s->queue, s->part, PI_TRUE, PI_MAP_READ, 0, 8, NO_EVENTS, &mapped)
               ?: pi->piEnqueueMemUnmap(s->queue, s->part, mapped, NO_EVENTS)
               ?: pi->piEnqueueMemBufferFill(s->queue, s->buffer, "8 bytes", 8, 8, 16, NO_EVENTS)
               ?: pi->piEnqueueMemImageFill(s->queue, s->image, (int[4]){30}, origin, region, 1, &s->gate, NULL)
               ?: pi->piEventSetStatus(s->gate, PI_EVENT_COMPLETE)
               ?: pi->piEnqueueEventsWaitWithBarrier(s->queue, NO_EVENTS)
               ?: pi->piEnqueueMemImageRead(s->queue, s->image, PI_TRUE, &(pi_image_offset_struct){0}, &(pi_image_region_struct){3, 2, 1}, 0, 0, s->usm, NO_EVENTS)
               ?: pi->piextKernelSetArgPointer(s->kernel, 0, sizeof s->usm, (void *)&s->usm)
               ?: play_graph(s)
               ?: pi->piKernelSetArg(s->kernel, 1, sizeof(int), &(int){2})
               ?: pi->piEnqueueKernelLaunch(s->queue, s->kernel, 1, NULL, &six, NULL, 0, NULL, &s->event)
               ?: pi->piextUSMEnqueueMemcpy(s->queue, PI_TRUE, s->result, s->usm, 24, 1, &s->event, NULL)
               ?: pi->piQueueFinish(s->queue)
               ?: pi->piEventGetProfilingInfo(s->event, PI_PROFILING_INFO_COMMAND_END, sizeof time, &time, NULL);
}

// A handle that was never made is null, and refused.
void clear_scene(Scene *s) {
    pi->piEventRelease(s->gate);
    pi->piQueueFinish(s->queue);
    pi->piextUSMFree(s->context, s->usm);
    pi->piEventRelease(s->event);
    pi->piextCommandBufferRelease(s->graph);
    pi->piSamplerRelease(s->sampler);
    pi->piMemRelease(s->part);
    pi->piMemRelease(s->buffer);
    pi->piMemRelease(s->image);
    pi->piKernelRelease(s->kernel);
    pi->piProgramRelease(s->program);
    pi->piQueueRelease(s->queue);
    pi->piContextRelease(s->context);
}
