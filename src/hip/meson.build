# From HIP 7.17, hipMemAdvise means a later call unless an earlier version is asked for.
hip_headers = declare_dependency(
  compile_args: ['-D__HIP_PLATFORM_AMD__', '-DHIP_TARGET_API_VERSION=700', '-isystem' + get_option('include_hip')],
)
if cpp.has_header('hip/hip_runtime_api.h', dependencies: hip_headers, required: get_option('hip'))
  hip_binding = static_library(
    'hip',
    'device.cpp',
    'graph.cpp',
    'libamdhip.cpp',
    'memory.cpp',
    'module.cpp',
    dependencies: [formats, json, hip_headers],
    gnu_symbol_visibility: 'inlineshidden',
    override_options: merged,
  )
  backends += {'hip': declare_dependency(link_whole: hip_binding, dependencies: gpu_backend)}
endif
