// Choosing and loading code for CUDA, and learning its kernels' parameters.
#include "cuda/binary.h"
#include "cuda/libcuda.h"

#include <algorithm>

namespace pinion::gpu {
namespace {

using cuda::cu;

KernelList ask_driver(CUmodule module) {
    if (!cu.function_count || !cu.list_functions || !cu.function_name || !cu.parameter_info)
        fail(PI_ERROR_UNSUPPORTED_FEATURE,
             "the code does not show its kernels' parameters, and the driver lacks "
             "cuFuncGetParamInfo; use CUDA 12.4, PTX, or a cubin that is not compressed");
    std::vector<CUfunction> functions(cu.function_count.get<unsigned>(module));
    if (!functions.empty())
        cu.list_functions(functions.data(), static_cast<unsigned>(functions.size()), module);
    KernelList kernels;
    for (CUfunction listed : functions) {
        const char *name = cu.function_name.get<const char *>(listed);
        // Listing a function does not load it, but looking it up does.
        auto *function = static_cast<CUfunction>(driver.find_function.get<Handle>(module, name));
        KernelEntry &entry = kernels[name];
        for (size_t offset = 0, size = 0; cu.parameter_info.tolerating(
                 invalid_value, function, entry.parameters.size(), &offset, &size);)
            entry.add_untyped_parameter(size);
    }
    return kernels;
}

} // namespace

// The driver gets a fatbin whole, and makes the same choice: finished code, and then the newest.
SelectedCode vendor::select_code(std::string_view binary, const std::string &architecture) {
    binary = without_byte_order_mark(binary);
    const auto device = static_cast<unsigned>(std::stoul(architecture.substr(std::strlen("sm_"))));
    unsigned best = 0;
    std::vector<std::string> names;
    for (const cuda::Variant &variant : cuda::variants_of(binary)) {
        names.push_back(variant.name());
        if (variant.runs_on(device))
            best = std::max(best, variant.architecture + (variant.is_ptx ? 1 : 1000));
    }
    if (best == 0)
        fail(PI_ERROR_INVALID_BINARY, "the binary has {}, but the device is {}",
             names.empty() ? "no code" : join(names, ", "), architecture);
    return {binary, best};
}

Handle vendor::load_module(const std::string &code, std::string &log) {
    std::string messages(64 << 10, '\0');
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {messages.data(), reinterpret_cast<void *>(messages.size() - 1)};
    CUmodule module = nullptr;
    const CUresult result =
        cu.load_module.raw(&module, code.c_str(), std::size(options), options, values);
    if (result != CUDA_SUCCESS) {
        log += messages.c_str(); // NOLINT(readability-redundant-string-cstr): up to the terminator
        fail_in_driver(result, cu.load_module.name);
    }
    return module;
}

// Each variant of a fatbin is built from the same source.
KernelList vendor::list_kernels(std::string_view code, Handle module) {
    if (!code.empty())
        for (const cuda::Variant &variant : cuda::variants_of(code))
            if (std::optional<KernelList> kernels = cuda::kernels_of(variant))
                return std::move(*kernels);
    return ask_driver(static_cast<CUmodule>(module));
}

} // namespace pinion::gpu
