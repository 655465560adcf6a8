// Checking a launch against the kernel's own limits, and handing it to an executor.
#include "module.h"

#include "formats/bytes.h"

#include <optional>

namespace mock {
namespace {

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

// A driver cannot tell which parameters are addresses, so each word that could be one counts.
std::vector<Handle> objects_named_in(const std::vector<std::string> &parameters) {
    std::vector<Handle> named;
    for (const std::string &bytes : parameters) {
        for (size_t at = 0; at + sizeof(Handle) <= bytes.size(); at += sizeof(Handle)) {
            const auto word = pinion::read_at<Handle>(bytes, at);
            const auto found = objects().find(word);
            if (const std::shared_ptr<Memory> memory = memory_at(word))
                named.push_back(memory->start);
            else if (const auto *surface = found == objects().end()
                                               ? nullptr
                                               : dynamic_cast<Surface *>(found->second.get()))
                named.insert(named.end(), {word, surface->array});
        }
    }
    return named;
}

} // namespace

Work launch_work(Handle handle, const Size3 &grid, const Size3 &block, size_t shared_size,
                 void **parameters, void **extra) {
    const auto function = object<Function>(handle);
    require(function->ordinal == current_ordinal(), invalid_handle);
    require(!extra && (parameters || function->kernel.parameter_sizes.empty()), invalid_value);
    check_shape(*function, grid, block, shared_size);
    Dispatch dispatch{function->name, grid, block, shared_size, {}, function->ordinal};
    for (const size_t size : function->kernel.parameter_sizes)
        dispatch.parameters.emplace_back(static_cast<const char *>(*parameters++), size);
    std::vector<Handle> uses = objects_named_in(dispatch.parameters);
    uses.push_back(function->module->handle);
    const auto run = [code = function->module->image.code, dispatch] {
        std::optional<Fault> fault;
        on_device([&] {
            try {
                code->run(dispatch);
            } catch (const Fault &thrown) {
                fault = thrown;
            }
        });
        if (fault)
            report(*fault);
    };
    return {uses, run, true};
}

void launch(Handle handle, const Size3 &grid, const Size3 &block, size_t shared_size, Handle stream,
            void **parameters, void **extra) {
    enqueue(stream, launch_work(handle, grid, block, shared_size, parameters, extra));
    note_launch_on(stream);
    std::ranges::copy(block, gpu_mock.last_block);
}

} // namespace mock
