kernels = fs.copyfile('../conformance/kernels/basic.cl')
client = shared_module('client', 'client.c', dependencies: pinion)
life = executable('life', 'life.c', dependencies: [dependency('threads'), dependency('dl')])

# ThreadSanitizer has an operator new of its own.
stress_programs = {'threads': executable('threads', 'threads.c', dependencies: harness)}
if get_option('b_sanitize') != 'thread'
  stress_programs += {
    'limits': executable('limits', 'limits.c', dependencies: harness),
    'memory': executable('memory', 'memory.c', 'heap.cpp', dependencies: harness, export_dynamic: true),
  }
endif

opencl_programs = {}
if tests_icd
  opencl_client = shared_module('opencl_client', 'opencl_client.c', dependencies: icd_loader)
  opencl_programs += {'threads': executable('opencl_threads', 'opencl_threads.c', dependencies: cl_fixture)}
  if get_option('b_sanitize') != 'thread'
    opencl_programs += {
      'memory': executable('opencl_memory', 'opencl_memory.c', 'heap.cpp', dependencies: cl_fixture, export_dynamic: true),
    }
  endif
endif

foreach name, environment : plugin_settings
  needs = [kernels, plugins[name]]
  if name in ['cuda', 'hip']
    needs += [translator_target, gpu_mocks[name == 'hip' ? 'hip6' : name]]
  endif
  common = {'suite': 'stress', 'timeout': 1800, 'depends': needs}
  foreach topic, program : stress_programs
    test('@0@ on @1@'.format(topic, name), program, args: name, env: environment, kwargs: common)
  endforeach
  if get_option('b_sanitize') != 'thread'
    test('life on ' + name, life, args: client, env: environment + {'PINION_PLUGINS': name}, kwargs: common)
  endif
  if tests_icd and name != 'opencl'
    foreach topic, program : opencl_programs
      test('opencl @0@ on @1@'.format(topic, name), program, args: name, env: environment, kwargs: common)
    endforeach
    if get_option('b_sanitize') != 'thread'
      as_driver = {'PINION_PLUGINS': name, 'OCL_ICD_VENDORS': plugins[name].full_path()}
      test('opencl life on ' + name, life, args: opencl_client, env: environment + as_driver, kwargs: common)
    endif
  endif
endforeach

if 'cuda' in plugins and tests_icd and cpp.get_id() == 'clang'
  llvm_prefix = run_command('llvm-config-19', '--prefix', check: true).stdout().strip()
  llvm_library = declare_dependency(
    compile_args: '-isystem' + llvm_prefix / 'include',
    dependencies: cpp.find_library('LLVM', dirs: llvm_prefix / 'lib'),
  )
  executable(
    'fuzz',
    'fuzz.cpp',
    'fuzz_opencl.cpp',
    '../../src/compiler/options.cpp',
    '../../src/cuda/binary.cpp',
    '../../src/cuda/ptx.cpp',
    '../../src/gpu/kernel_list.cpp',
    dependencies: [json, cuda_headers, formats, pinion, icd_loader, llvm_library],
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endif
