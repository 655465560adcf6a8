#include "gpu/shared_api.h"

#include "gpu/vendor.h"

#include <algorithm>

namespace pinion::gpu {
namespace {

// Whether the result is a fault of a kernel, of the memory or of a link. After one the context is
// unusable.
bool is_fault(int result) {
    constexpr int faults[] = {214, 220, 226, 700, 702, 710, 714, 715,
                              716, 717, 718, 719, 721, 810, 911};
    return std::ranges::binary_search(faults, result);
}

pi_result code_for(int result) {
    switch (result) {
    case invalid_value: return PI_ERROR_INVALID_VALUE;
    case out_of_memory: return PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE;
    case 4:   // the driver is shutting down
    case 46:  // the device is in use, or closed to this process
    case 709: // somebody has reset the context
        return PI_ERROR_DEVICE_NOT_AVAILABLE;
    case 100:
    case 101: return PI_ERROR_DEVICE_NOT_FOUND;
    case 200: // malformed
    case 209: // for another architecture
    case 218: // PTX that does not compile
    case 222: // PTX that is newer than the driver
        return PI_ERROR_INVALID_BINARY;
    case 201: return PI_ERROR_INVALID_CONTEXT;
    case 221: // the driver's compiler for PTX is missing
    case 223: // or has been turned off
        return PI_ERROR_COMPILER_NOT_AVAILABLE;
    case 400: return PI_ERROR_INVALID_VALUE; // a native handle that is none, or of another context
    case 701: return PI_ERROR_OUT_OF_RESOURCES;
    case 801: return PI_ERROR_UNSUPPORTED_FEATURE;
    default: return is_fault(result) ? PI_ERROR_COMMAND_EXECUTION_FAILURE : PI_ERROR_UNKNOWN;
    }
}

} // namespace

void fail_in_driver(int result, const char *call) {
    clear_last_error(result);
    fail(code_for(result), "{} gave {} ({})", call, vendor::name_of_result(result), result);
}

// If our call left no last error, clearing it would discard one of the application's.
void clear_last_error(int result) noexcept {
    if (driver.take_last_error && (result != not_ready || driver.keeps_not_ready))
        driver.take_last_error.raw();
}

} // namespace pinion::gpu
