#include "compiler/gpu/symbols.h"

#include "support/text.h"

#include <pinion/gpu_kernel.h>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace pinion::compiler::gpu {
namespace {

using namespace llvm;

bool is_safe(const GlobalValue &value) {
    static const Regex identifier("^[A-Za-z_][A-Za-z0-9_$]*$");
    static const Regex reserved(
        "^(_|A7|WARP_SZ|generic|function_name|inlined_at|vprintf|__cuda.*"     // by ptxas
        "|__assertfail"                                                        // by the driver
        "|.*_param_[0-9]+|(param|retval)[0-9]+|temp_param_reg|__local_depot.*" // by LLVM
        "|__ockl.*|__oclc.*"                                                   // by ROCm
        "|" PINION_GPU_MANIFEST_SYMBOL ")$");
    std::string name = value.getName().str();
    // Clang puts a dot in the name of a function's variable, and the back ends cope with that.
    if (value.hasLocalLinkage())
        std::ranges::replace(name, '.', '$');
    return name.empty() || (identifier.match(name) && !reserved.match(name));
}

} // namespace

json::Object rename_unsafe_symbols(Module &module) {
    json::Object symbols;
    unsigned serial = 0;
    for (GlobalValue &value : module.global_values()) {
        if (value.isDeclaration() || value.getName().starts_with("llvm.") || is_safe(value))
            continue;
        const std::string name = value.getName().str();
        std::string stem = name;
        std::ranges::replace_if(stem, [](char letter) { return !isAlnum(letter); }, '_');
        // The stem keeps the kernel recognisable in a profiler.
        value.setName(format("__pinion_{}_s{}", stem, serial++));
        if (!value.hasLocalLinkage())
            symbols[name] = value.getName().str();
    }
    return symbols;
}

} // namespace pinion::compiler::gpu
