features = []
foreach name : ['3d_image_writes', 'fp64', 'generic_address_space', 'images', 'subgroups']
  features += '__opencl_c_' + name
endforeach

custom_target(
  input: 'declarations.cl',
  output: 'declarations.txt',
  command: [
    clang,
    ['--target=spir64', '-cl-std=CL3.0', '-cl-no-stdinc'],
    ['-Xclang', '-cl-ext=-all,+' + ',+'.join(opencl_extensions + features)],
    ['-E', '-P', '@INPUT@', '-o', '@OUTPUT@'],
  ],
  build_by_default: true,
)

# See gpu_library.cpp. The symbol is the mangled name of link_builtins.
symbol = '_ZN6pinion8compiler13link_builtinsERN4llvm6ModuleENS1_8ArrayRefIhEE'
executable(
  'gpu-library-cc',
  'gpu_library.cpp',
  objects: compiler.extract_all_objects(recursive: false),
  cpp_args: compiler_arguments + [
    '-DLINK_BUILTINS="@0@"'.format(symbol),
    '-DGPU_LIBRARY="@0@"'.format(builtin_libraries['nvidia'].full_path()),
  ],
  link_args: '-Wl,--wrap=' + symbol,
  dependencies: compiler_dependencies,
)
