// Inside a library a failure is an exception. At the C boundary it becomes a result code and a
// message kept for the calling thread.
#pragma once

#include "support/fork.h"
#include "support/text.h"

#include <pinion/pi.h>

#include <exception>
#include <stdexcept>

namespace pinion {

class Error : public std::runtime_error {
public:
    Error(pi_result code, const std::string &message) : runtime_error(message), code_(code) {}
    pi_result code() const noexcept { return code_; }

private:
    pi_result code_;
};

/// Throws an Error. The message names the value and the limit; the boundary adds the call.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void
fail(pi_result code, fmt::format_string<Args...> pattern, Args &&...arguments) {
    throw Error(code, format_erased(pattern, fmt::make_format_args(arguments...)));
}

struct Failure {
    pi_result code;
    const char *message; // lives as long as the exception
};

/// What any exception means to a C caller.
Failure failure_of(const std::exception_ptr &exception) noexcept;

/// This thread's latest failure. It needs no allocation and no destructor, so it works when memory
/// is short and in exit handlers.
struct LastError {
    pi_result code;
    char message[2048];
};
LastError &last_error() noexcept;

/// Makes the exception being handled this thread's last error.
pi_result record_current_exception(const char *call) noexcept;

/// The exception barrier around the body of a C function.
template <class Body>
pi_result guarded(const char *call, Body &&body) noexcept {
    try {
        if (is_forked_child()) [[unlikely]]
            refuse_forked_child();
        body();
        return PI_SUCCESS;
    } catch (...) {
        return record_current_exception(call);
    }
}

/// For cleaning up, where a failure has nobody to go to and must not replace the last error.
template <class Body>
void quietly(Body &&body) noexcept {
    try {
        body();
    } catch (...) { // NOLINT(bugprone-empty-catch)
    }
}

} // namespace pinion
