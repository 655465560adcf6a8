// What a kernel's declaration says, read before lowering discards it.
#pragma once

#include "formats/declarations.h"
#include "formats/image_type.h"

#include <llvm/IR/Module.h>
#include <pinion/kernel.h>

#include <array>
#include <string>
#include <vector>

namespace pinion::compiler {

struct Parameter {
    std::string name;
    std::string type_name;
    pinion_parameter_kind kind;
    uint32_t size;        // of a by-value parameter, else 0
    bool is_read_write;   // for an image that the kernel may both read and write
    ImageType image_type; // of 0 dimensions for any other parameter
};

struct Signature {
    std::string name;
    std::vector<Parameter> parameters;
    std::array<uint64_t, 3> required_local_size{};
    unsigned required_sub_group_size = 0;
};

/// One for each kernel that the module defines, in order.
std::vector<Signature> read_signatures(const llvm::Module &module);
/// For the same kernels, in the same order.
Declarations read_declarations(const llvm::Module &module);

} // namespace pinion::compiler
