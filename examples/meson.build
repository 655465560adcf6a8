demo_kernels = files('demo.cl')
demo = executable('demo', 'demo.c', embed.process(demo_kernels), dependencies: pinion)

shared_module('pi_minimal', 'plugin.c', include_directories: public_headers)

executable(
  'conjugate_gradient',
  'conjugate_gradient/solve.cpp',
  cpp_args: '-DKERNELS="@0@"'.format(meson.current_source_dir() / 'conjugate_gradient/solver.cl'),
  dependencies: pinion,
  override_options: 'cpp_std=c++17',
)

flow_kernels = files('flow/flow.cl')
libm = cc.find_library('m')
png = dependency('libpng', required: false)
mpi = dependency('mpi', language: 'c', required: false)
if png.found()
  executable(
    'flow',
    'flow/lattice.c',
    'flow/main.c',
    'flow/ranks.c',
    embed.process(flow_kernels),
    c_args: mpi.found() ? '-DWITH_MPI' : [],
    dependencies: [pinion, libm, png, mpi],
  )
  executable(
    'photo',
    'photo/main.c',
    'photo/pipeline.c',
    'photo/png_reader.c',
    embed.process('photo/photo.cl'),
    dependencies: [pinion, libm, png, dependency('threads')],
  )
endif
