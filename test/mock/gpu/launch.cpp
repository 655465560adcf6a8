// Checking a launch against the kernel's real parameters, and running its twin.
#include "module.h"

#include "support/bytes.h"

#include <pinion/gpu_kernel.h>

#include <span>

namespace mock {
namespace {

using pinion::read_at;

struct alignas(PINION_KERNEL_ALIGNMENT) Block {
    std::byte bytes[PINION_KERNEL_ALIGNMENT];
};

std::vector<Block> room_for(size_t size) {
    return std::vector<Block>(size / sizeof(Block) + 1);
}

size_t volume(const Size3 &size) {
    return size[0] * size[1] * size[2];
}

void check_shape(const Function &function, const Size3 &grid, const Size3 &block, size_t shared) {
    constexpr Size3 max_block{1024, 1024, 64};
    constexpr Size3 max_grid{INT32_MAX, 65535, 65535};
    for (size_t d = 0; d < 3; ++d) {
        require(block[d] >= 1 && block[d] <= max_block[d], invalid_value);
        require(grid[d] >= 1 && grid[d] <= max_grid[d], invalid_value);
        require(!model.is_hip || grid[d] * block[d] <= UINT32_MAX, invalid_value);
    }
    const Size3 &required = function.kernel.required_block;
    require(volume(block) <= 1024 && (required[0] == 0 || block == required), invalid_value);
    require(model.is_hip || volume(block) <= function.kernel.max_threads, invalid_value);
    require(volume(block) <= max_threads_of(function),
            model.is_hip ? launch_failure : out_of_resources);
    require(shared <= function.max_dynamic_shared_size, invalid_value);
}

const pinion_kernel_descriptor &twin_of(const Function &function) {
    const std::string name = function.name.substr(0, function.name.rfind("_with_offset"));
    if (const auto &twin = function.module->twin) {
        const auto *program = twin->find<const pinion_program_descriptor>(PINION_PROGRAM_SYMBOL);
        for (const auto &kernel : std::span(program->kernels, program->kernel_count))
            if (kernel.name == name || kernel.name == function.name)
                return kernel;
    }
    break_rule(format("kernel '{}' has no twin to run", function.name));
}

class Launch {
public:
    Launch(const Function &function, const Size3 &grid, const Size3 &block, size_t shared_size,
           void **parameters)
        : twin_(twin_of(function)), ordinal_(function.ordinal), shared_size_(shared_size) {
        for (const size_t size : function.kernel.parameter_sizes)
            values_.emplace_back(static_cast<const char *>(*parameters++), size);
        if (values_.size() - twin_.parameter_count > 1)
            break_rule(
                format("kernel '{}' and its twin differ in their parameters", function.name));
        for (size_t d = 0; d < 3; ++d) {
            group_.local_size[d] = block[d];
            group_.group_count[d] = grid[d];
            group_.global_size[d] = grid[d] * block[d];
        }
        if (values_.size() > twin_.parameter_count)
            read_last_parameter(values_.back());
        uses_.push_back(function.module->handle);
        for (size_t i = 0; i < twin_.parameter_count; ++i)
            check_argument(twin_.parameters[i], values_[i]);
    }

    const std::vector<Handle> &uses() const { return uses_; }

    void run() const {
        std::vector<Block> shared = room_for(shared_size_);
        std::vector<std::vector<Block>> copies;
        std::vector<pinion_argument> arguments;
        for (size_t i = 0; i < twin_.parameter_count; ++i)
            arguments.push_back(bind(twin_.parameters[i], values_[i], shared.front().bytes,
                                     copies.emplace_back(room_for(values_[i].size())).data()));
        pinion_work_group group = group_;
        std::vector<Block> local = room_for(twin_.local_memory_size);
        std::vector<Block> own =
            room_for(twin_.private_memory_size * volume(std::to_array(group.local_size)));
        group.local_memory = local.data();
        group.private_memory = own.data();
        on_device([&] {
            for (size_t index = volume(std::to_array(group.group_count)); index != 0; --index) {
                for (size_t d = 0, rest = index - 1; d < 3; rest /= group.group_count[d++]) {
                    const size_t first = rest % group.group_count[d] * group_.local_size[d];
                    group.group_id[d] = rest % group.group_count[d];
                    group.first_item[d] = group.global_offset[d] + first;
                    group.local_size[d] =
                        std::min(group_.local_size[d], group.global_size[d] - first);
                }
                twin_.run(arguments.data(), &group);
            }
        });
    }

private:
    // DPC++'s offset, or pinion-cc's grid.
    void read_last_parameter(std::string_view bytes) {
        using Offset = std::array<uint32_t, 3>;
        if (bytes.size() == sizeof(Offset)) {
            std::ranges::copy(read_at<Offset>(bytes, 0), group_.global_offset);
            return;
        }
        if (bytes.size() != sizeof(pinion_gpu_grid))
            break_rule(format("the kernel's last parameter has {} bytes", bytes.size()));
        const auto grid = read_at<pinion_gpu_grid>(bytes, 0);
        for (size_t d = 0; d < 3; ++d) {
            const size_t idle = group_.global_size[d] - grid.global_size[d];
            if (grid.local_size[d] != group_.local_size[d] ||
                grid.group_count[d] != group_.group_count[d] ||
                idle >= (twin_.flags & PINION_KERNEL_IGNORES_GROUPS ? grid.local_size[d] : 1))
                break_rule("the grid that the kernel is told is not the one that is launched");
            group_.global_size[d] = grid.global_size[d];
            group_.global_offset[d] = grid.global_offset[d];
        }
        group_.dimensions = grid.dimensions;
    }

    static Handle surface_in(std::string_view bytes) {
        return read_at<Handle>(bytes, bytes.size() - sizeof(Handle));
    }

    void check_argument(const pinion_parameter &parameter, std::string_view bytes) {
        const auto has_size = [&](size_t size) { return bytes.size() == size; };
        bool fits = false;
        switch (parameter.kind) {
        case PINION_PARAMETER_VALUE: fits = has_size(parameter.size); break;
        case PINION_PARAMETER_SAMPLER: fits = has_size(sizeof(pinion_sampler)); break;
        case PINION_PARAMETER_LOCAL:
            fits = has_size(sizeof(uint32_t)) && read_at<uint32_t>(bytes, 0) < shared_size_;
            break;
        case PINION_PARAMETER_IMAGE:
            fits = has_size(sizeof(pinion_gpu_image));
            if (fits && surface_in(bytes)) {
                const Handle array = object<Surface>(surface_in(bytes))->array;
                uses_.insert(uses_.end(), {surface_in(bytes), array});
                fits =
                    parameter.type_name == format("image{}d_t", object<Array>(array)->dimensions);
                break;
            }
            [[fallthrough]]; // its first field is the address of its rows
        default:
            fits = fits || has_size(sizeof(Handle));
            if (const auto memory = fits ? memory_at(read_at<Handle>(bytes, 0)) : nullptr)
                uses_.push_back(memory->start);
        }
        if (!fits)
            break_rule(
                format("the {} bytes of parameter '{}' do not fit", bytes.size(), parameter.name));
    }

    Handle reachable(Handle pointer) const {
        const std::shared_ptr<Memory> memory = memory_at(pointer);
        require(!pointer || (memory && memory->allows(pointer, 1, ordinal_) &&
                             (memory->kind != Kind::device || memory->ordinal == ordinal_ ||
                              device(ordinal_).reaches.at(memory->ordinal))),
                illegal_address);
        return pointer;
    }

    pinion_argument bind(const pinion_parameter &parameter, std::string_view bytes,
                         std::byte *shared, void *copy) const {
        std::memcpy(copy, bytes.data(), bytes.size());
        if (parameter.kind == PINION_PARAMETER_LOCAL)
            return {shared + read_at<uint32_t>(bytes, 0)};
        if (parameter.kind == PINION_PARAMETER_GLOBAL ||
            parameter.kind == PINION_PARAMETER_CONSTANT)
            return {reachable(read_at<Handle>(bytes, 0))};
        auto &image = *static_cast<pinion_image *>(copy);
        if (parameter.kind == PINION_PARAMETER_IMAGE && !surface_in(bytes)) {
            reachable(image.pixels);
        } else if (parameter.kind == PINION_PARAMETER_IMAGE) {
            const auto array = object<Array>(object<Surface>(surface_in(bytes))->array);
            require(array->ordinal == ordinal_ && array->pixel_size == image.pixel_size &&
                        std::ranges::equal(array->extent, image.extent),
                    illegal_address);
            image.pixels = array->pixels.data();
            image.row_pitch = array->pixel_size * array->extent[0];
            image.slice_pitch = image.row_pitch * array->extent[1];
        }
        return {copy, bytes.size()};
    }

    const pinion_kernel_descriptor &twin_;
    int ordinal_;
    size_t shared_size_;
    std::vector<std::string> values_;
    std::vector<Handle> uses_;
    pinion_work_group group_{.dimensions = 3};
};

} // namespace

void launch(Handle handle, const Size3 &grid, const Size3 &block, size_t shared_size, Handle stream,
            void **parameters, void **extra) {
    const auto function = object<Function>(handle);
    require(function->ordinal == current_ordinal(), invalid_handle);
    require(!extra && (parameters || function->kernel.parameter_sizes.empty()), invalid_value);
    check_shape(*function, grid, block, shared_size);
    const Launch launch(*function, grid, block, shared_size, parameters);
    const bool is_fatal = gpu_mock.lose_in == 1;
    gpu_mock.lose_in -= gpu_mock.lose_in > 0;
    enqueue(stream, launch.uses(), [launch, is_fatal] {
        require(!is_fatal, launch_failure);
        launch.run();
    });
    note_launch_on(stream);
    std::ranges::copy(block, gpu_mock.last_block);
}

} // namespace mock
