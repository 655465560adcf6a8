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
