# The OpenCL C extensions that pinion-cc accepts, and that the devices it compiles for report.
opencl_extensions = [
  'cl_ext_float_atomics',
  'cl_intel_required_subgroup_size',
  'cl_khr_3d_image_writes',
  'cl_khr_byte_addressable_store',
  'cl_khr_fp16',
  'cl_khr_fp64',
  'cl_khr_global_int32_base_atomics',
  'cl_khr_global_int32_extended_atomics',
  'cl_khr_int64_base_atomics',
  'cl_khr_int64_extended_atomics',
  'cl_khr_local_int32_base_atomics',
  'cl_khr_local_int32_extended_atomics',
  'cl_khr_subgroup_ballot',
  'cl_khr_subgroup_clustered_reduce',
  'cl_khr_subgroup_extended_types',
  'cl_khr_subgroup_non_uniform_arithmetic',
  'cl_khr_subgroup_non_uniform_vote',
  'cl_khr_subgroup_shuffle',
  'cl_khr_subgroup_shuffle_relative',
  'cl_khr_subgroups',
]

# The optional features of OpenCL C 3.0 that it has.
opencl_features = [
  '__opencl_c_3d_image_writes',
  '__opencl_c_atomic_order_acq_rel',
  '__opencl_c_atomic_order_seq_cst',
  '__opencl_c_atomic_scope_all_devices',
  '__opencl_c_atomic_scope_device',
  '__opencl_c_ext_fp16_global_atomic_add',
  '__opencl_c_ext_fp16_global_atomic_load_store',
  '__opencl_c_ext_fp16_global_atomic_min_max',
  '__opencl_c_ext_fp16_local_atomic_add',
  '__opencl_c_ext_fp16_local_atomic_load_store',
  '__opencl_c_ext_fp16_local_atomic_min_max',
  '__opencl_c_ext_fp32_global_atomic_add',
  '__opencl_c_ext_fp32_global_atomic_min_max',
  '__opencl_c_ext_fp32_local_atomic_add',
  '__opencl_c_ext_fp32_local_atomic_min_max',
  '__opencl_c_ext_fp64_global_atomic_add',
  '__opencl_c_ext_fp64_global_atomic_min_max',
  '__opencl_c_ext_fp64_local_atomic_add',
  '__opencl_c_ext_fp64_local_atomic_min_max',
  '__opencl_c_fp64',
  '__opencl_c_generic_address_space',
  '__opencl_c_images',
  '__opencl_c_int64',
  '__opencl_c_program_scope_global_variables',
  '__opencl_c_read_write_images',
  '__opencl_c_subgroups',
  '__opencl_c_work_group_collective_functions',
]

configure_file(
  output: 'language.h',
  configuration: {
    'PINION_OPENCL_EXTENSIONS': '"@0@"'.format(' '.join(opencl_extensions)),
    'PINION_OPENCL_FEATURES': '"@0@"'.format(' '.join(opencl_features)),
  },
)

# It is used as headers only.
xxhash = dependency('libxxhash').partial_dependency(includes: true)

formats = declare_dependency(
  dependencies: support,
  link_with: static_library(
    'formats',
    'build_inputs.cpp',
    'check_plan.cpp',
    'checksum.cpp',
    'declarations.cpp',
    'disk_cache.cpp',
    'document.cpp',
    'elf_file.cpp',
    'object_code.cpp',
    'pack.cpp',
    'pixel_format.cpp',
    'shared_library.cpp',
    'spirv.cpp',
    'spirv_check.cpp',
    'spirv_expansion.cpp',
    'spirv_preparation.cpp',
    'spirv_types.cpp',
    'spirv_writer.cpp',
    'trace_file.cpp',
    dependencies: [support_needs, json, xxhash],
    gnu_symbol_visibility: 'inlineshidden',
    override_options: merged,
  ),
)
