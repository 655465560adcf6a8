// What is called when an assertion fails. A family may first define DIE_SAYING in its own way,
// which may use the parameters that both handlers have.
#include "work_item.h"

#ifndef DIE_SAYING
#define DIE_SAYING(format, ...) printf(format "\n", __VA_ARGS__), __builtin_trap()
#endif

typedef const __attribute__((address_space(4))) char *Text;

// For DPC++.
void __devicelib_assert_fail(Text condition, Text file, int line, Text function, ulong x, ulong y,
                             ulong z, ulong local_x, ulong local_y, ulong local_z) {
    DIE_SAYING(
        "%s:%d: %s: global id: [%lu,%lu,%lu], local id: [%lu,%lu,%lu]: assertion `%s` failed", file,
        line, function, x, y, z, local_x, local_y, local_z, condition);
}

// For OpenCL C. The emulator does not use it, since it fails the command instead.
void __pinion_assert_fail(constant char *condition, constant char *file, int line,
                          constant char *function) {
    DIE_SAYING("%s:%d: %s: global id: [%lu,%lu,%lu]: assertion `%s` failed", file, line, function,
               get_global_id(0), get_global_id(1), get_global_id(2), condition);
}
