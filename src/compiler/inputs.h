// The files that this run of the compiler has read or looked for, which the cache records.
#pragma once

#include "formats/build_inputs.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace pinion::compiler {

struct Inputs : BuildInputs {
    bool is_repeatable = true; // false once it has read the clock, or a file that is not plain
};

inline Inputs inputs;

/// The real file system, with every read and search added to `inputs`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> recording_file_system();

/// Adds this program and its libraries, and writes the list to the report's descriptor.
void report_inputs();

} // namespace pinion::compiler
