cuda_headers = declare_dependency(compile_args: '-isystem' + get_option('include_cuda'))
# The newest call that the binding names is from CUDA 12.4.
if cpp.has_header_symbol(
  'cuda.h',
  'cuFuncGetParamInfo',
  dependencies: cuda_headers,
  required: get_option('cuda'),
)
  cuda_binding = static_library(
    'cuda',
    'binary.cpp',
    'device.cpp',
    'graph.cpp',
    'libcuda.cpp',
    'memory.cpp',
    'module.cpp',
    'ptx.cpp',
    dependencies: [formats, cuda_headers],
    gnu_symbol_visibility: 'inlineshidden',
    override_options: merged,
  )
  backends += {'cuda': declare_dependency(link_whole: cuda_binding, dependencies: gpu_backend)}
endif
