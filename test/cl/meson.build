cl_fixture = declare_dependency(
  include_directories: '.',
  dependencies: [harness, icd_loader],
  link_with: static_library('cl_fixture', 'fixture.c', dependencies: harness.partial_dependency(includes: true, compile_args: true)),
)

cl_tests = executable(
  'opencl_front',
  'buffer.c',
  'command_buffer.c',
  'handles.c',
  'image.c',
  'image_commands.c',
  'kernel.c',
  'platform.c',
  'program.c',
  'svm.c',
  c_args: '-DSAMPLES="@0@"'.format(meson.project_source_root() / 'test/formats/samples'),
  dependencies: cl_fixture,
)

foreach name, environment : plugin_settings
  if name != 'opencl'
    test('opencl front on ' + name, cl_tests, args: name, env: environment, timeout: 600)
  endif
endforeach

if 'emulator' in plugin_settings
  test(
    'opencl checks',
    executable('opencl_checks', 'checks.c', dependencies: cl_fixture),
    args: 'emulator',
    env: plugin_settings['emulator'] + {'PINION_CHECK': 'all'},
    timeout: 600,
  )
endif
