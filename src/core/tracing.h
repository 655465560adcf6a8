// Tracing, for PINION_TRACE and for the topics `calls` and `leaks` of PINION_LOG. It serves every
// front. Nothing here fails a call: a record that cannot be made is dropped.
#pragma once

#include <pinion/pi.h>

#include <atomic>
#include <span>
#include <string>
#include <type_traits>

namespace pinion::core {

class Command;
struct Call;

namespace tracing {

inline constinit std::atomic<bool> is_wanted = false;

/// Whether any of it is on. This is all that a call pays when none is.
inline bool is_on() noexcept {
    return is_wanted.load(std::memory_order_relaxed);
}

/// Reads the settings again. Throws if the trace cannot be opened.
void configure();
void flush() noexcept;

/// An argument of a call, without its type.
struct Argument {
    enum class Form : uint8_t { number, signed_number, address, text };

    template <class T>
    explicit Argument(T value) {
        if constexpr (std::is_pointer_v<T>) {
            form = std::is_same_v<T, const char *> ? Form::text : Form::address;
            bits = reinterpret_cast<uintptr_t>(value);
        } else {
            form = std::is_signed_v<T> ? Form::signed_number : Form::number;
            bits = static_cast<uint64_t>(value);
        }
    }

    Form form;
    uint64_t bits;
};

/// One call on this thread, from its start to `end`.
class CallRecord {
public:
    CallRecord(const Call &call, std::span<const Argument> arguments) noexcept;
    CallRecord(const CallRecord &) = delete;

    /// `result` is the front's own code. 0 is success in every front.
    void end(pi_int32 result) const noexcept;

private:
    const Call &call_;
    std::span<const Argument> arguments_;
    const char *outer_call_; // the enclosing call, if this one is made from a callback
    uint64_t start_;
};

/// Whether a queue that is created now is to time its commands.
bool wants_commands() noexcept;
/// Writes a command of such a queue to the trace, once it has settled.
void record_command(Command &command) noexcept;

// For the leak log: the client has got its first reference to an object, or released its last.
void note_handle(const void *handle, const char *noun) noexcept;
void forget_handle(const void *handle) noexcept;

} // namespace tracing
} // namespace pinion::core
