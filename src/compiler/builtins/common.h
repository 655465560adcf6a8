// What every family of targets has. Its file first defines MAX_SUB_GROUPS, the most in a group.
#include "assert.h"
#include "collective.h"
#include "gaps.h"
#include "half.h"
#include "image.h"
