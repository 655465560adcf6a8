opencl_loader = dependency('OpenCL', required: get_option('benchmarks'))
if get_option('benchmarks').disabled()
  subdir_done()
endif

measuring = declare_dependency(
  dependencies: [pinion, formats],
  link_with: static_library(
    'measuring',
    'measure.cpp',
    'plugin_runner.cpp',
    'rows.cpp',
    dependencies: [pinion, formats],
  ),
)

executable(
  'bench_managed',
  'managed_main.cpp',
  embed.process(flow_kernels, 'streaming.cl'),
  dependencies: measuring,
)

executable('bench_growth', 'growth.cpp', dependencies: measuring)

if opencl_loader.found()
  opencl_peer = declare_dependency(
    dependencies: [measuring, opencl_loader],
    include_directories: '.',
    link_with: static_library('opencl_peer', 'opencl_runner.cpp', dependencies: formats),
  )
  executable('bench_opencl', 'opencl_main.cpp', dependencies: opencl_peer)
  executable('bench_icd', 'icd_main.cpp', dependencies: opencl_peer)
  executable('bench_cpu', 'cpu/main.cpp', 'cpu/workloads.cpp', dependencies: opencl_peer)
  executable('bench_checks', 'cpu/checks_main.cpp', 'cpu/workloads.cpp', dependencies: opencl_peer)
endif

if 'cuda' in plugins and compiler_found
  ptx = custom_target(
    input: 'kernels.cl',
    output: 'kernels.ptx',
    depend_files: demo_kernels,
    command: [compiler, '--target', 'sm_60', '@INPUT@', '-o', '@OUTPUT@'],
  )
  executable(
    'bench_cuda',
    'cuda_main.cpp',
    'cuda_runner.cpp',
    embed.process(ptx),
    dependencies: [measuring, cuda_headers],
  )
  shared_library('idle_cuda', 'idle_cuda.c', include_directories: public_headers)
endif
