#include "compiler/checks/locations.h"

#include "compiler/sources.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

namespace pinion::compiler::checks {
namespace {

using namespace llvm;

constexpr size_t longest_line = 160;

// A #line directive takes the numbers away from the text that they seem to name.
std::vector<std::string> lines_of(StringRef text) {
    std::vector<std::string> lines;
    text.consume_front("\xEF\xBB\xBF");
    for (const StringRef line : llvm::split(text, '\n')) {
        if (line.ltrim().starts_with("#line"))
            return {};
        lines.push_back(line.trim().take_front(longest_line).str());
    }
    return lines;
}

SmallString<256> path_of(const DILocation &location) {
    SmallString<256> path(location.getFilename());
    sys::fs::make_absolute(location.getDirectory(), path);
    return path;
}

// SYCL's headers, and the entry point that DPC++ writes round a kernel, are not the user's code.
bool is_in_library(const DILocation &location) {
    return path_of(location).str().contains("/include/sycl/") ||
           location.getScope()->getSubprogram()->getName().starts_with("_ZTS");
}

} // namespace

Locations::Locations(const Module &module, std::vector<CheckPlan::Location> &table)
    : table_(table) {
    // Programs that are linked may each have had a source of the same name.
    for (const auto &[name, text] : kept_sources(module))
        if (const auto [known, is_new] = lines_.try_emplace(name, lines_of(text));
            !is_new && known->second != lines_of(text))
            known->second.clear();
}

uint32_t Locations::index_of(const DILocation *location) {
    if (!location)
        return CheckPlan::none;
    if (const auto known = indices_.find(location); known != indices_.end())
        return known->second;
    const uint32_t caller = index_of(location->getInlinedAt());
    if (location->getLine() == 0 || is_in_library(*location))
        return indices_[location] = caller;
    table_.push_back({location->getFilename().str(),
                      location->getScope()->getSubprogram()->getName().str(), location->getLine(),
                      location->getColumn(), line_of(*location), caller});
    return indices_[location] = static_cast<uint32_t>(table_.size() - 1);
}

std::string Locations::line_of(const DILocation &location) {
    const auto [known, is_new] = lines_.try_emplace(location.getFilename());
    std::vector<std::string> &lines = known->second;
    if (is_new) {
        const SmallString<256> path = path_of(location);
        if (sys::fs::is_regular_file(path))
            if (const auto file = MemoryBuffer::getFile(path))
                lines = lines_of((*file)->getBuffer());
    }
    return location.getLine() <= lines.size() ? lines[location.getLine() - 1] : "";
}

} // namespace pinion::compiler::checks
