// Source text that a module carries with it, because it is in no file.
#pragma once

#include <llvm/IR/Module.h>

namespace pinion::compiler {

/// What messages call the source that a plugin passes on.
inline constexpr const char *standard_input_name = "source.cl";

inline constexpr llvm::StringLiteral sources_metadata = "pinion.sources";

inline void keep_source(llvm::Module &module, llvm::StringRef name, llvm::StringRef text) {
    llvm::LLVMContext &context = module.getContext();
    module.getOrInsertNamedMetadata(sources_metadata)
        ->addOperand(llvm::MDTuple::get(
            context, {llvm::MDString::get(context, name), llvm::MDString::get(context, text)}));
}

/// Each name with its text.
inline auto kept_sources(const llvm::Module &module) {
    llvm::SmallVector<std::pair<llvm::StringRef, llvm::StringRef>> sources;
    if (const llvm::NamedMDNode *all = module.getNamedMetadata(sources_metadata))
        for (const llvm::MDNode *source : all->operands())
            sources.emplace_back(llvm::cast<llvm::MDString>(source->getOperand(0))->getString(),
                                 llvm::cast<llvm::MDString>(source->getOperand(1))->getString());
    return sources;
}

} // namespace pinion::compiler
