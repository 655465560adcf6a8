// The calls that buffers and images share.
#include "core/scheduling/map_commands.h"
#include "front/cl/memory_flags.h"

namespace pinion::front::cl {
namespace {

void clGetMemObjectInfo(Mem &mem, cl_mem_info query, Reply reply) {
    auto *buffer = mem.is_image() ? nullptr : static_cast<Buffer *>(&mem);
    switch (query) {
    case CL_MEM_TYPE:
        return reply.set<pi_mem_type>(buffer ? PI_MEM_TYPE_BUFFER
                                             : static_cast<Image &>(mem).layout().type);
    case CL_MEM_FLAGS: return reply.set<cl_mem_flags>(mem.flags());
    case CL_MEM_SIZE: return reply.set<size_t>(mem.size());
    case CL_MEM_HOST_PTR: return reply.set<void *>(mem.client_memory);
    case CL_MEM_MAP_COUNT: return reply.set<cl_uint>(map_count(mem));
    case CL_MEM_REFERENCE_COUNT: return reply.set<cl_uint>(mem.reference_count());
    case CL_MEM_CONTEXT: return reply.set<cl_context>(handle_of(mem.context()));
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return reply.set<cl_mem>(mem.parent() ? handle_of<Mem>(*mem.parent()) : nullptr);
    case CL_MEM_OFFSET: return reply.set<size_t>(buffer ? buffer->origin() : 0);
    case CL_MEM_USES_SVM_POINTER:
        return reply.set<cl_bool>(
            static_cast<bool>(mem.context().allocations().find(mem.client_memory)));
    case CL_MEM_PROPERTIES: return reply.set_array(mem.creation_properties);
    default: unknown_query(query);
    }
}

void clEnqueueUnmapMemObject(Queue &queue, Mem &mem, void *pointer, Ordering ordering) {
    ordering.give(enqueue_unmap(queue, mem, pointer, ordering.options()));
}

// Every device of a context reaches a memory object where it is, so this only orders commands.
void clEnqueueMigrateMemObjects(Queue &queue,
                                std::vector<Mem *> mems, // NOLINT(*-value-param): as bound
                                cl_mem_migration_flags flags, Ordering ordering) {
    if (mems.empty())
        fail(PI_ERROR_INVALID_VALUE, "num_mem_objects is 0");
    for (const Mem *mem : mems)
        mem->require_context(queue.context(), "an object in mem_objects");
    check_migration_flags(flags);
    ordering.enqueue(queue, PI_COMMAND_TYPE_MIGRATE_MEM_OBJECTS, Marker{});
}

} // namespace

void bind_memory_objects(Table &table) {
    PINION_CL_BIND(clGetMemObjectInfo, memobj, PINION_CL_QUERY);
    PINION_CL_BIND_AS(clRetainMemObject, retain<Mem>, memobj);
    PINION_CL_BIND_AS(clReleaseMemObject, release<Mem>, memobj);
    PINION_CL_BIND_AS(clSetMemObjectDestructorCallback, add_destructor_callback<Mem>, memobj,
                      pfn_notify, user_data);
    PINION_CL_BIND(clEnqueueUnmapMemObject, command_queue, memobj, mapped_ptr, PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueMigrateMemObjects, command_queue, num_mem_objects, mem_objects, flags,
                   PINION_CL_ORDERING);
}

} // namespace pinion::front::cl
