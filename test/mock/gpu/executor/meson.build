# They check each access themselves, and would crawl if they were built for the sanitizers.
executing = {
  'dependencies': [formats, json],
  'include_directories': include_directories('..'),
  'override_options': merged + ['b_sanitize=none', 'b_coverage=false', 'optimization=2', 'debug=false'],
}
executor_core = static_library('executor', 'address_space.cpp', 'grid.cpp', 'print.cpp', kwargs: executing)

ptx_executor = static_library(
  'ptx_executor',
  'ptx/accesses.cpp',
  'ptx/control.cpp',
  'ptx/conversions.cpp',
  'ptx/decoder.cpp',
  'ptx/instruction.cpp',
  'ptx/integers.cpp',
  'ptx/outline.cpp',
  'ptx/program.cpp',
  'ptx/reals.cpp',
  'ptx/tokens.cpp',
  'ptx/warp.cpp',
  link_with: executor_core,
  kwargs: executing,
)

# A build that borrows its compiler borrows this too.
translator = fs.parent(get_option('test_compiler')) / 'test/mock/gpu/executor/amdgpu-to-host'
translator_target = []
if compiler_found
  libm_path = run_command(cc.cmd_array(), '-print-file-name=libm.so.6', check: true).stdout().strip()
  translator_target = executable(
    'amdgpu-to-host',
    'amdgpu/translate.cpp',
    cpp_args: [compiler_arguments, '-DHOST_LIBRARIES="@0@"'.format(fs.parent(libm_path))],
    dependencies: compiler_dependencies,
    include_directories: '..',
    link_with: compiler_stages,
  )
  translator = translator_target.full_path()
endif

amdgpu_executor = static_library(
  'amdgpu_executor',
  'amdgpu/intrinsics.cpp',
  'amdgpu/program.cpp',
  cpp_args: '-DTRANSLATOR="@0@"'.format(translator),
  link_with: executor_core,
  kwargs: executing,
)
