#include "core/call.h"

namespace pinion::core {

std::string Name::text() const {
    const std::string_view declaration = split(call.parameters, ',').at(index);
    const std::string_view name = declaration.substr(declaration.find_last_of(" *(") + 1);
    return std::string(name.substr(0, name.find(')')));
}

} // namespace pinion::core
