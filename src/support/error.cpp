#include "support/error.h"

#include "support/log.h"

#include <cstdio>
#include <cstring>
#include <new>

namespace pinion {

Failure failure_of(const std::exception_ptr &exception) noexcept {
    try {
        std::rethrow_exception(exception);
    } catch (const Error &error) {
        return {error.code(), error.what()};
    } catch (const std::bad_alloc &) {
        return {PI_ERROR_OUT_OF_HOST_MEMORY, "out of host memory"};
    } catch (const std::length_error &) {
        return {PI_ERROR_OUT_OF_HOST_MEMORY, "a size is beyond what the host can allocate"};
    } catch (const std::exception &error) {
        return {PI_ERROR_UNKNOWN, error.what()};
    } catch (...) {
        return {PI_ERROR_UNKNOWN, "an exception of unknown type"};
    }
}

LastError &last_error() noexcept {
    thread_local LastError error{};
    return error;
}

pi_result record_current_exception(const char *call) noexcept {
    const Failure failure = failure_of(std::current_exception());
    LastError &last = last_error();
    last.code = failure.code;
    std::snprintf(last.message, sizeof last.message, "%s: %s", call, failure.message);
    // A refused question is often only a probe.
    const bool is_question = std::strstr(call, "Get") || std::strstr(call, "Select");
    log(is_question ? "errors" : "failures", "{}", last.message);
    return failure.code;
}

} // namespace pinion
