#include "support/fork.h"

#include "support/error.h"

#include <pthread.h>

namespace pinion {

bool has_forked = false;

void forbid_forked_children() {
    [[maybe_unused]] static const int once =
        pthread_atfork(nullptr, nullptr, [] { has_forked = true; });
}

void refuse_forked_child() {
    fail(PI_ERROR_INVALID_OPERATION,
         "this process was forked after its parent had listed the devices; fork earlier, or start "
         "a new program, as Python's 'spawn' method does");
}

} // namespace pinion
