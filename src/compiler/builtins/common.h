// The built-in functions that all targets share. A target's file first defines MAX_SUB_GROUPS, the
// most in a group.
#include "assert.h"
#include "collective.h"
#include "half.h"
#include "image.h"
#include "integer.h"
#include "memory.h"
#include "special_values.h"

#define real float
#define bits uint
#define LIMIT(name) FLT_##name
#include "real.h"

#define real double
#define bits ulong
#define LIMIT(name) DBL_##name
#include "real.h"
