// Preprocessed, this is the list of built-in functions that the sweep must account for.
#include <opencl-c-base.h>

// For SPIR, Clang announces these extensions whatever it is told, and pinion-cc takes them back.
#undef cl_khr_extended_bit_ops
#undef cl_khr_kernel_clock
#undef cl_khr_subgroup_rotate
#undef __opencl_c_integer_dot_product_input_4x8bit
#undef __opencl_c_integer_dot_product_input_4x8bit_packed

// The overloads of OpenCL C 1.2, beside those for generic pointers.
#define __opencl_c_named_address_space_builtins 1

#include <opencl-c.h>
