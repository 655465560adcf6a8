opencl_loader = dependency('OpenCL', required: get_option('benchmarks'))
if opencl_loader.found()
  executable(
    'bench',
    'main.cpp',
    'opencl_runner.cpp',
    'plugin_runner.cpp',
    embed.process(demo_kernels),
    dependencies: [pinion, support, opencl_loader],
  )
endif
