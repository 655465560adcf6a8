project(
  'pinion',
  ['c', 'cpp'],
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: [
    'buildtype=release',
    'c_std=c11',
    'cpp_std=c++20',
    'warning_level=2',
  ],
)

cc = meson.get_compiler('c')
cpp = meson.get_compiler('cpp')

if host_machine.system() != 'linux' or host_machine.cpu_family() != 'x86_64'
  error('Pinion runs on x86-64 Linux only')
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DPINION_VERSION="@0@"'.format(meson.project_version()),
  '-Wno-missing-field-initializers',
  language: ['c', 'cpp'],
)

# Most of a file's time goes to its headers, so each C++ library is compiled as one unit.
merged = get_option('merge_sources') ? ['unity=on', 'unity_size=100'] : []

public_headers = include_directories('include')
fs = import('fs')
python = import('python').find_installation(required: get_option('wheel'))

# A wheel has everything in one folder of the Python package, as the build folder does.
wheel = get_option('wheel')
library_folder = wheel ? python.get_install_dir(pure: false) / 'pinion/lib' : get_option('libdir')
plugin_folder = wheel ? library_folder : library_folder / 'pinion'

# Turns a file into the initialiser of a C array of bytes.
embed = generator(
  find_program('sh'),
  output: '@PLAINNAME@.inc',
  arguments: ['-c', 'od -An -v -tu1 "$0" | sed "s/[0-9][0-9]*/&,/g" >"$1"', '@INPUT@', '@OUTPUT@'],
)

# Each folder lists its sources. What users run is linked here, and so lands at the top of build/.
subdir('src/support')
subdir('src/formats')
subdir('src/compiler')
subdir('src/core')
subdir('src/front')
backends = {}
subdir('src/emulator')
subdir('src/opencl')
subdir('src/gpu')
subdir('src/cuda')
subdir('src/hip')
subdir('src/loader')
subdir('src/runtime')
subdir('src/cli')

compiler = []
if compiler_found
  compiler = executable(
    'pinion-cc',
    compiler_tool_sources,
    cpp_args: compiler_arguments,
    dependencies: compiler_dependencies,
    link_with: compiler_stages,
    override_options: merged,
    install: true,
    install_dir: plugin_folder,
  )
endif

plugins = {}
foreach name, backend : backends
  is_icd = has_icd and name != 'opencl'
  exports = is_icd ? icd_exports : plugin_exports
  plugins += {
    name: shared_module(
      'pi_' + name,
      dependencies: [backend, pi_front],
      gnu_symbol_visibility: 'inlineshidden',
      link_whole: is_icd ? icd_code : no_icd_code,
      link_args: '-Wl,--version-script=' + exports,
      link_depends: exports,
      install: true,
      install_dir: plugin_folder,
    ),
  }
endforeach

libpinion = shared_library(
  'pinion',
  loader_sources,
  runtime_sources,
  dependencies: [formats, toml],
  override_options: merged,
  gnu_symbol_visibility: 'inlineshidden',
  link_args: '-Wl,--version-script=@0@'.format(loader_exports),
  link_depends: loader_exports,
  kwargs: wheel ? {} : {'soversion': 0},
  install: true,
  install_dir: library_folder,
)
pinion = declare_dependency(include_directories: public_headers, link_with: libpinion)

meson.override_dependency('pinion', pinion)

cli = executable(
  'pinion',
  cli_sources,
  cpp_args: '-DPINION_LIBRARY="libpinion.so@0@"'.format(wheel ? '' : '.0'),
  dependencies: [cli_dependencies, pinion],
  override_options: merged,
  install: true,
  install_dir: wheel ? library_folder : get_option('bindir'),
  install_rpath: wheel ? '$ORIGIN' : '$ORIGIN/..' / library_folder,
)

redirect = shared_module(
  'pinion_redirect',
  redirect_sources,
  override_options: ['b_sanitize=none', 'b_coverage=false'],
  install: true,
  install_dir: plugin_folder,
)

if python.found()
  subdir('python/pinion')
endif
if not wheel
  subdir('packaging')
endif
if not wheel and not meson.is_subproject()
  subdir('examples')
  for_demo = [demo, compiler, cli, redirect] # the README goes on to use the command
  foreach name, plugin : plugins
    for_demo += plugin
  endforeach
  alias_target('demo', for_demo)
  subdir('bench')
  subdir('test')
endif

built = {'pinion-cc': compiler_found, 'OpenCL driver': has_icd}
foreach name : ['emulator', 'opencl', 'cuda', 'hip']
  built += {name: name in plugins}
endforeach
summary(
  built,
  section: 'Built',
  bool_yn: true,
)
