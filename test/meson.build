cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

harness = declare_dependency(
  include_directories: 'harness',
  dependencies: [pinion, cmocka, libm, dependency('threads'), dependency('dl')],
  link_whole: static_library(
    'harness',
    'harness/helpers.c',
    'harness/main.c',
    'harness/managed.c',
    'harness/scene.c',
    'harness/skips.c',
    dependencies: [pinion, cmocka],
    include_directories: 'harness',
  ),
)

# Meson's default for the first would touch every page of a 4 GiB buffer.
settings = {
  'MALLOC_PERTURB_': '0',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'PINION_EMULATOR_DEVICES': '3',
  'PINION_CACHE_DIR': meson.current_build_dir() / 'cache',
  'TEST_DEVICE': 'emulator', # as skips.txt calls it
}
if get_option('test_compiler') != ''
  settings += {
    'PINION_CC': get_option('test_compiler'),
    'PINION_CACHE_DIR': fs.parent(get_option('test_compiler')) / 'test/cache',
  }
endif

# The test programs look for their data beside themselves.
foreach name : ['barriers', 'basic', 'builtins', 'images']
  fs.copyfile('conformance/kernels' / name + '.cl')
endforeach
# Clang 15 makes bitcode that Debian's translator reads.
spirv_tools = [find_program('clang-15', required: false), find_program('llvm-spirv-15', required: false)]
to_spirv = '"$0" --target=spir64 -O0 -fno-discard-value-names -c -emit-llvm "$2" -o - | "$1" -o "$3" $4'
makes_spirv = spirv_tools[0].found() and spirv_tools[1].found()
foreach source : makes_spirv ? [
  'conformance/kernels/barriers.cl',
  'conformance/kernels/basic.cl',
  'conformance/kernels/builtins.cl',
  'conformance/kernels/images.cl',
  'conformance/spirv/constants.cl',
  'conformance/spirv/helper_one.cl',
  'conformance/spirv/helper_two.cl',
  'conformance/spirv/needs_helpers.cl',
  'python/integers.cl',
  'python/renamed.cl',
] : []
  # Before 1.4, an image instruction does not say whether its integers have a sign.
  version = source.endswith('images.cl') ? ['--spirv-max-version=1.2'] : []
  custom_target(
    input: source,
    output: '@BASENAME@.spv',
    command: ['sh', '-c', to_spirv, spirv_tools, '@INPUT@', '@OUTPUT@', version],
    build_by_default: true,
  )
endforeach
if makes_spirv
  keep_signs = '--preserve-ocl-kernel-arg-type-metadata-through-string'
  custom_target(
    input: 'python/integers.cl',
    output: 'integers_with_signs.spv',
    command: ['sh', '-c', to_spirv, spirv_tools, '@INPUT@', '@OUTPUT@', keep_signs],
    build_by_default: true,
  )
endif

conformance = executable(
  'conformance',
  files(
    'conformance/barrier.c',
    'conformance/buffer.c',
    'conformance/builtin.c',
    'conformance/device.c',
    'conformance/event.c',
    'conformance/graph.c',
    'conformance/graph_model.c',
    'conformance/image.c',
    'conformance/image_types.c',
    'conformance/kernel.c',
    'conformance/launch.c',
    'conformance/link.c',
    'conformance/map.c',
    'conformance/model.c',
    'conformance/native.c',
    'conformance/native_command.c',
    'conformance/pixel.c',
    'conformance/program.c',
    'conformance/queue.c',
    'conformance/sampler.c',
    'conformance/spirv.c',
    'conformance/table.c',
    'conformance/usm.c',
    'conformance/variable.c',
    'conformance/virtual_memory.c',
  ),
  dependencies: harness,
)

runtime_tests = executable(
  'runtime',
  files(
    'runtime/budget.c',
    'runtime/bundles.c',
    'runtime/checkpoint.c',
    'runtime/constants.c',
    'runtime/cpp_header.cpp',
    'runtime/device.c',
    'runtime/fixture.c',
    'runtime/graph.c',
    'runtime/headers.c',
    'runtime/manager.c',
    'runtime/queue.c',
    'runtime/registry.c',
    'runtime/ring.c',
    'runtime/transfer.c',
    'runtime/view.c',
  ),
  dependencies: harness,
)
executable('store', 'cache/store.c', dependencies: pinion)
executable('open_sample', 'formats/open_sample.c', dependencies: pinion)
executable('read_sample', 'formats/read_sample.cpp', '../src/opencl/stored_binary.cpp', dependencies: formats)

plugin_settings = {} # with which each plugin has a device
if 'emulator' in plugins
  plugin_settings += {'emulator': settings}
  test('conformance on the emulator', conformance, args: 'emulator', env: settings, timeout: 600)
  test(
    'conformance from SPIR-V on the emulator',
    conformance,
    args: 'emulator',
    env: settings + {'KERNELS_AS_SPIRV': '1'},
    timeout: 600,
  )
  # The other suites have translator 19 wherever ./dev could fetch it.
  if makes_spirv
    test(
      'conformance through translator 15',
      conformance,
      args: 'emulator',
      env: settings + {'KERNELS_AS_SPIRV': '1', 'PINION_SPIRV_TRANSLATOR': spirv_tools[1].full_path()},
      suite: 'variants',
      timeout: 600,
    )
  endif
  test('runtime on the emulator', runtime_tests, args: 'emulator', env: settings, timeout: 600)

  # Without the sanitizers, as a user's kernels would be.
  shared_module(
    'c_kernels',
    'emulator/c_kernels.c',
    include_directories: public_headers,
    override_options: ['b_sanitize=none'],
  )
  emulator_tests = executable(
    'emulator',
    'emulator/binary.c',
    'emulator/child_compiler.c',
    'emulator/codegen.c',
    'emulator/choosing.c',
    'emulator/locale.cpp',
    'emulator/memory.c',
    'emulator/threads.c',
    'emulator/units.cpp',
    '../src/emulator/host.cpp',
    '../src/emulator/tiling.cpp',
    dependencies: [harness, formats],
  )
  test('emulator', emulator_tests, args: 'emulator', env: settings, timeout: 600)

  if compiler_found or 'PINION_CC' in settings
    core_tests = executable(
      'second_front',
      'core/second_front.cpp',
      dependencies: [core, cmocka],
      link_with: [front_code, no_icd_code, emulator_code],
    )
    own_compiler = compiler_found ? {'PINION_CC': compiler.full_path()} : {}
    test('core', core_tests, env: own_compiler + settings, depends: compiler)
  endif

  foreach name, flaws : {
    'foreign': [],
    'failing': ['-DRESULT=PI_ERROR_OUT_OF_RESOURCES'],
    'newer': ['-DVERSION="15.470"', '-DOVERRUN=400'],
  }
    shared_module(
      'pi_' + name,
      'loader/fake_plugin.c',
      c_args: flaws,
      include_directories: public_headers,
    )
  endforeach
  loader_tests = executable('loader', 'loader/loader.c', dependencies: harness)
  test('loader', loader_tests, args: 'emulator', env: settings)

  if compiler_found
    foreach folder : ['applications', 'cache', 'commands', 'formats']
      test(
        folder,
        find_program('python3'),
        args: [files('run_python_tests.py'), meson.current_source_dir() / folder],
        env: {'PINION_BUILD': meson.project_build_root()},
        timeout: 600,
      )
    endforeach
  endif
endif

if 'cuda' in plugins or 'hip' in plugins
  subdir('mock/gpu')
  subdir('gpu')
endif

if 'opencl' in plugins
  opencl_mock = shared_library(
    'opencl_mock',
    'mock/opencl_mock.c',
    'mock/opencl_unmocked.c',
    include_directories: '../src',
  )
  test(
    'opencl on the mock',
    executable(
      'on_mock',
      'opencl/on_mock.c',
      'opencl/managed.c',
      dependencies: harness,
      include_directories: 'mock',
      link_with: opencl_mock,
    ),
    args: 'opencl',
    env: settings + {
      'PINION_OPENCL_DRIVER': opencl_mock.full_path(),
      'PINION_CACHE_SIZE': '0',
      'TEST_DEVICE': 'opencl_mock',
    },
    suite: 'faults',
  )

  # PoCL's compiler leaks, so under ASan it is the harness and the mock that look for leaks of ours.
  pocl = settings + {
    'OCL_ICD_VENDORS': '/etc/OpenCL/vendors/pocl.icd',
    'POCL_DEVICES': 'pthread pthread',
    'POCL_CACHE_DIR': meson.project_source_root() / 'build/pocl-cache',
    'ASAN_OPTIONS': 'detect_leaks=0',
    'TEST_DEVICE': 'pocl',
  }
  plugin_settings += {'opencl': pocl}
  test('conformance on PoCL', conformance, args: 'opencl', env: pocl, timeout: 1200, priority: 1)
  test('runtime on PoCL', runtime_tests, args: 'opencl', env: pocl, timeout: 600)
  if opencl_loader.found()
    driver_faults = executable(
      'driver_faults',
      'opencl/driver_faults.c',
      dependencies: opencl_loader,
      include_directories: 'harness',
    )
    test('faults of PoCL', driver_faults, env: pocl, timeout: 600)
  endif
endif

icd_loader = dependency('OpenCL', required: false) # also where the benchmarks are left out
tests_icd = has_icd and icd_loader.found()
if tests_icd
  subdir('cl')
endif
subdir('stress')
if compiler_found
  subdir('builtins')
endif
