cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

fs = import('fs')
libm = cc.find_library('m')

harness = declare_dependency(
  include_directories: 'harness',
  dependencies: [pinion, cmocka, libm, dependency('threads'), dependency('dl')],
  link_whole: static_library(
    'harness',
    'harness/helpers.c',
    'harness/main.c',
    dependencies: [pinion, cmocka],
  ),
)

test_environment = {'MALLOC_PERTURB_': '0'} # which would touch every page of a 4 GiB buffer
if get_option('test_compiler') != ''
  test_environment += {'PINION_CC': get_option('test_compiler')}
endif

# The test programs look for their data beside themselves.
conformance_kernels = []
foreach name : ['barriers', 'basic', 'builtins', 'images']
  conformance_kernels += fs.copyfile('conformance/kernels' / name + '.cl')
endforeach

conformance = executable(
  'conformance',
  files(
    'conformance/barrier.c',
    'conformance/buffer.c',
    'conformance/builtin.c',
    'conformance/device.c',
    'conformance/event.c',
    'conformance/image.c',
    'conformance/kernel.c',
    'conformance/launch.c',
    'conformance/map.c',
    'conformance/model.c',
    'conformance/native.c',
    'conformance/pixel.c',
    'conformance/program.c',
    'conformance/queue.c',
    'conformance/sampler.c',
    'conformance/table.c',
    'conformance/usm.c',
  ),
  dependencies: harness,
)
