// An executor of PTX, written from NVIDIA's manual of the instruction set.
#pragma once

#include "executor/code.h"

namespace mock::ptx {

/// Throws the driver's result if the text does not load, with the reason in `log`.
Image load(std::string text, unsigned compute_capability, std::string &log);

} // namespace mock::ptx
