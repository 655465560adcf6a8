// Creating, compiling and linking programs: the checks that do not depend on the API.
#pragma once

#include "core/programs/program.h"

#include <span>

namespace pinion::core {

/// Drops a byte order mark, and a terminator that the size has counted.
Code checked_source(std::string_view text);
Code checked_spirv(const Context &context, std::string_view bytes);
/// Accepts an executable for the device, or objects that it can link.
Code checked_binary(const Device &device, std::string_view bytes);

/// Throws unless `program` can be compiled. Returns the text of each header, by its name.
Headers checked_headers(const Program &program, std::span<Program *const> headers,
                        const char *const *names);

/// Returns a program whose code is the objects of all `inputs`, ready for its link step. With no
/// `devices`, it is for each device of the context that the inputs were compiled for.
Ref<Program> gather_for_link(Context &context, const Devices &devices,
                             std::span<Program *const> inputs, bool is_library);

} // namespace pinion::core
