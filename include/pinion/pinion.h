/* All of Pinion's public headers. */
#ifndef PINION_PINION_H
#define PINION_PINION_H

#include "device.h"
#include "device_manager.h"
#include "gpu_kernel.h"
#include "graph.h"
#include "kernel.h"
#include "loader.h"
#include "memory.h"
#include "pi.h"
#include "pi_ext.h"
#include "program.h"
#include "program_manager.h"
#include "queue.h"
#include "registry.h"
#include "ring.h"

#endif
