// The plan's table of places in the source.
#pragma once

#include "formats/check_plan.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace pinion::compiler::checks {

class Locations {
public:
    Locations(const llvm::Module &module, std::vector<CheckPlan::Location> &table);

    /// Adds the location and its callers if they are new. Null gives CheckPlan::none.
    uint32_t index_of(const llvm::DILocation *location);

private:
    std::string line_of(const llvm::DILocation &location);

    std::vector<CheckPlan::Location> &table_;
    llvm::DenseMap<const llvm::DILocation *, uint32_t> indices_;
    llvm::StringMap<std::vector<std::string>> lines_; // by file
};

} // namespace pinion::compiler::checks
