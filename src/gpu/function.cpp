#include "gpu/function.h"

#include "core/memory/sampler.h"
#include "gpu/group_size.h"
#include "gpu/memory.h"

#include <algorithm>
#include <bit>

namespace pinion::gpu {
namespace {

using core::ArgumentKind;

// A function may use this much shared memory without asking.
constexpr size_t default_shared_size = 48 << 10;

// A kernel and its clone may differ, and what holds for both is reported.
core::FunctionProperties prepare(const Device &device, const KernelEntry &entry,
                                 std::initializer_list<Handle> functions) {
    const size_t device_shared_size = device.properties().local_memory_size;
    core::FunctionProperties properties{.parameters = entry.parameters,
                                        .max_group_size = entry.max_group_size,
                                        .preferred_multiple = device.warp_size(),
                                        .required_local_size = entry.required_local_size,
                                        .max_local_size = entry.max_local_size,
                                        .sub_group_size =
                                            static_cast<pi_uint32>(device.warp_size()),
                                        .requires_sub_group_size = entry.requires_sub_group_size,
                                        .attributes = entry.attributes};
    for (Handle function : functions) {
        if (!function)
            continue;
        const auto read = [&](FunctionAttribute attribute) {
            return static_cast<size_t>(driver.function_attribute.get<int>(attribute, function));
        };
        const size_t declared = read(static_shared_size);
        properties.max_group_size = std::min(properties.max_group_size, read(max_threads));
        properties.private_memory_size =
            std::max(properties.private_memory_size, read(private_size));
        properties.local_memory_size =
            std::max(properties.local_memory_size, declared + entry.dynamic_local_size);
        if (driver.set_function_attribute && device_shared_size > default_shared_size)
            driver.set_function_attribute(function, max_dynamic_shared_size,
                                          static_cast<int>(device_shared_size - declared));
    }
    return properties;
}

// Packs a sampler into the word that DPC++'s device library expects.
uint32_t packed(const core::SamplerState &sampler) {
    return sampler.normalized | (sampler.filter - PI_SAMPLER_FILTER_MODE_NEAREST) << 1 |
           (sampler.addressing - PI_SAMPLER_ADDRESSING_MODE_NONE) << 2;
}

[[gnu::always_inline]] inline pinion_gpu_grid divide(const core::Grid &grid, const Size3 &local) {
    pinion_gpu_grid divided{{}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, grid.dimensions};
    for (size_t d = 0; d < grid.dimensions; ++d) {
        const size_t count = (grid.global[d] + local[d] - 1) / local[d];
        if (count * local[d] > vendor::traits.max_threads_in_dimension)
            fail(PI_ERROR_INVALID_GLOBAL_WORK_SIZE,
                 "dimension {} takes {} threads, over the driver's limit of {}", d,
                 count * local[d], vendor::traits.max_threads_in_dimension);
        divided.global_offset[d] = grid.offset[d];
        divided.global_size[d] = grid.global[d];
        divided.local_size[d] = static_cast<uint32_t>(local[d]);
        divided.group_count[d] = static_cast<uint32_t>(count);
    }
    return divided;
}

} // namespace

Function::Function(const Device &device, const KernelEntry &entry, Handle function,
                   Handle offset_clone)
    : core::Function(prepare(device, entry, {function, offset_clone})),
      device_(device.properties()), entry_(entry), function_(function),
      offset_clone_(offset_clone) {}

// For another compiler's kernel only the size of each parameter is known. It must match, because
// the driver reads that many bytes.
void Function::accept(pi_uint32 index, const core::ArgumentView &argument) {
    if (entry_.takes_grid || argument.kind == ArgumentKind::value)
        return;
    const bool is_word =
        argument.kind == ArgumentKind::local || argument.kind == ArgumentKind::sampler;
    const size_t size = is_word ? sizeof(uint32_t) : sizeof(void *);
    if (const size_t declared = entry_.parameters[index].size; declared != size)
        fail(PI_ERROR_INVALID_ARG_SIZE, "that takes {} bytes, but the parameter has {}", size,
             declared);
    if (argument.kind == ArgumentKind::image && !static_cast<Image *>(argument.object)->array())
        fail(PI_ERROR_INVALID_ARG_VALUE,
             "the image is in linear memory, which only kernels from pinion-cc can read");
}

[[gnu::always_inline]] inline size_t Function::lay_out(const core::Arguments &arguments,
                                                       ParameterBuffer &buffer) const {
    size_t shared_size = entry_.dynamic_local_size;
    for (size_t i = 0, count = arguments.size(); i < count; ++i) {
        const core::ArgumentView argument = arguments[i];
        ParameterBuffer::Value &value = buffer.values[i];
        const void *bytes = &value;
        switch (argument.kind) {
        case ArgumentKind::buffer:
            value.address = static_cast<const core::Buffer *>(argument.object)->address();
            break;
        case ArgumentKind::local: {
            // No type that fits in the block needs more alignment than this.
            const size_t alignment =
                std::bit_floor(std::min<size_t>(argument.size, PINION_KERNEL_ALIGNMENT));
            value.word = static_cast<uint32_t>((shared_size + alignment - 1) & -alignment);
            shared_size = value.word + argument.size;
            break;
        }
        case ArgumentKind::image:
            value.image = static_cast<const Image *>(argument.object)->argument();
            bytes = entry_.takes_grid ? bytes : &value.image.surface;
            break;
        case ArgumentKind::sampler: {
            const auto &state = static_cast<const core::Sampler *>(argument.object)->state();
            value.word = packed(state);
            bytes = entry_.takes_grid ? &state : bytes;
            break;
        }
        default: bytes = argument.bytes;
        }
        buffer.pointers[i] = const_cast<void *>(bytes);
    }
    const size_t total = properties().local_memory_size - entry_.dynamic_local_size + shared_size;
    if (total > device_.local_memory_size)
        fail(PI_ERROR_OUT_OF_RESOURCES,
             "once aligned, the kernel's local memory takes {} bytes, but the device has {}", total,
             device_.local_memory_size);
    return shared_size;
}

Size3 Function::choose_local_size(const Size3 &global) const {
    GroupLimits limits{properties().max_group_size, {}, device_.max_group_count};
    for (size_t d = 0; d < 3; ++d)
        limits.size[d] = std::min(device_.max_local_size[d], entry_.max_local_size[d]);
    return choose_group_size(global, limits, entry_.ignores_groups);
}

void Function::launch(const core::Grid &grid, const core::Arguments &arguments,
                      ParameterBuffer &buffer, Handle stream) const {
    const std::span<void *> parameters = buffer.make_room(arguments.size());
    const size_t shared_size = lay_out(arguments, buffer);
    const Size3 local = grid.has_local_size() ? grid.local : choose_local_size(grid.global);
    const auto submit = [stream](const Dispatch &one) {
        const auto &[x, y, z] = one.group_count;
        const auto &[width, height, depth] = one.local_size;
        driver.launch(one.function, x, y, z, width, height, depth, one.shared_size, stream,
                      one.parameters, nullptr);
    };
    if (entry_.linear_images.empty())
        return dispatch(grid, local, shared_size, parameters, submit);

    const auto for_each_array = [&](auto act) {
        for (const size_t index : entry_.linear_images)
            if (const auto *image = static_cast<const Image *>(arguments[index].object);
                image->array())
                act(*image, buffer.values[index]);
    };
    try {
        for_each_array(
            [&](const Image &image, auto &value) { value.image = image.copy_to_rows(stream); });
        dispatch(grid, local, shared_size, parameters, submit);
        for_each_array([&](const Image &image, auto & /*value*/) { image.copy_from_rows(stream); });
    } catch (...) {
        driver.synchronize_stream.raw(stream); // the images may be released once this throws
        throw;
    }
}

void Function::for_each_dispatch(const core::Grid &grid, const core::Arguments &arguments,
                                 const std::function<void(const Dispatch &)> &visit) const {
    ParameterBuffer buffer;
    const std::span<void *> parameters = buffer.make_room(arguments.size());
    const size_t shared_size = lay_out(arguments, buffer);
    const Size3 local = grid.has_local_size() ? grid.local : choose_local_size(grid.global);
    dispatch(grid, local, shared_size, parameters, visit);
}

bool Function::copies_images(const core::Arguments &arguments) const {
    return std::ranges::any_of(entry_.linear_images, [&](size_t index) {
        return static_cast<const Image *>(arguments[index].object)->array() != nullptr;
    });
}

template <class Visit>
void Function::dispatch(const core::Grid &grid, const Size3 &local, size_t shared_size,
                        std::span<void *> parameters, const Visit &visit) const {
    // Where the kernel would not stop idle threads, the last, short group is a launch of its own.
    for (size_t d = entry_.dimensions; d < grid.dimensions; ++d) {
        if (const size_t rest = grid.global[d] % local[d]) {
            core::Grid part = grid;
            part.global[d] -= rest;
            dispatch(part, local, shared_size, parameters, visit);
            Size3 shorter = local;
            part.global[d] = shorter[d] = rest;
            return dispatch(part, shorter, shared_size, parameters, visit);
        }
    }
    pinion_gpu_grid divided = divide(grid, local);
    parameters.back() = &divided;

    const bool uses_clone = offset_clone_ && grid.has_offset();
    std::array<uint32_t, 3> offset{};
    for (size_t d = 0; uses_clone && d < 3; ++d) {
        if (grid.offset[d] > UINT32_MAX)
            fail(PI_ERROR_INVALID_GLOBAL_OFFSET,
                 "offset[{}] is {}, but a kernel from DPC++ takes only 32 bits", d, grid.offset[d]);
        offset[d] = static_cast<uint32_t>(grid.offset[d]);
        parameters.back() = &offset;
    }
    visit(Dispatch{uses_clone ? offset_clone_ : function_, std::to_array(divided.group_count),
                   std::to_array(divided.local_size), static_cast<unsigned>(shared_size),
                   parameters.data()});
}

} // namespace pinion::gpu
