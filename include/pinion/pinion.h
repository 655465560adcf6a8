/* All of Pinion's public headers. */
#ifndef PINION_PINION_H
#define PINION_PINION_H

#include "gpu_kernel.h"
#include "kernel.h"
#include "loader.h"
#include "pi.h"
#include "pi_ext.h"
#include "programs.h"
#include "registry.h"

#endif
