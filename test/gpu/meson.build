if not compiler_found and get_option('test_compiler') == ''
  subdir_done()
endif

mock_settings = {}
foreach name, mock : gpu_mocks
  vendor = name.startswith('cuda') ? 'cuda' : 'hip'
  on_mock = settings + {
    'PINION_@0@_DRIVER'.format(vendor.to_upper()): mock.full_path(),
    'PINION_EMBED_IR': '1',
    'TEST_DEVICE': name,
    'PINION_CC': compiler_found ? compiler.full_path() : get_option('test_compiler'),
  }
  # Drivers may treat pageable memory in two ways, and each vendor's plugin meets both.
  if name in ['cuda_minimal', 'hip5']
    on_mock += {'MOCK_BLOCKS_ON_PAGEABLE': '1'}
  endif
  mock_settings += {name: on_mock}
  # A second run of the same plugin's code, which CI leaves out under the sanitizers.
  suite = name in ['cuda', 'hip6'] ? [] : 'variants'
  if name != 'cuda_broken'
    test('conformance on the @0@ mock'.format(name), conformance, args: vendor, env: on_mock, timeout: 900, suite: suite)
  endif
  if name in ['cuda', 'hip6', 'hip7']
    test('runtime on the @0@ mock'.format(name), runtime_tests, args: vendor, env: on_mock, timeout: 600, suite: suite)
  endif
  if name in ['cuda', 'hip6']
    plugin_settings += {vendor: on_mock}
    test(
      'conformance from SPIR-V on the @0@ mock'.format(name),
      conformance,
      args: vendor,
      env: on_mock + {'KERNELS_AS_SPIRV': '1'},
      timeout: 900,
      suite: 'variants',
    )
  endif
endforeach

fs.copyfile('../conformance/kernels/basic.cl')
# These call the driver themselves, and so are built for each vendor and linked to its mock.
foreach name, headers : {'cuda': cuda_headers, 'hip6': hip_headers}
  if name in gpu_mocks
    vendor = name.startswith('cuda') ? 'cuda' : 'hip'
    program = executable(
      'on_@0@_mock'.format(vendor),
      'beside.c',
      'devices.c',
      'faults.c',
      'graphs.c',
      'managed.c',
      'mock_rules.c',
      'programs.c',
      'streams.c',
      vendor == 'hip' ? 'hip_releases.c' : [],
      dependencies: [harness, headers],
      include_directories: '../mock/gpu',
      link_with: gpu_mocks[name],
      export_dynamic: true,
    )
    test(vendor + ' on its mock', program, args: vendor, env: mock_settings[name], timeout: 600, suite: 'faults')
  endif
endforeach

if 'cuda' in gpu_mocks
  executable('run_ptx', 'run_ptx.c', dependencies: cuda_headers, link_with: gpu_mocks['cuda'])
endif
executable('foreign', 'foreign.c', dependencies: harness)
if compiler_found
  test(
    'gpu tools',
    find_program('python3'),
    args: [files('../run_python_tests.py'), meson.current_source_dir()],
    env: {'PINION_BUILD': meson.project_build_root()},
    timeout: 1200,
    priority: 1,
  )
endif
