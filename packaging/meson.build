# What lets other builds find an installed Pinion.
install_subdir('../include/pinion', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  name: 'pinion',
  description: 'One OpenCL C kernel on CUDA, HIP, OpenCL or the processor',
  libraries: ['-L${libdir}', '-lpinion'],
)

to_prefix = '../..'
foreach folder : get_option('libdir').split('/')
  to_prefix += '/..'
endforeach
foreach name : ['PinionConfig.cmake', 'PinionConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'TO_PREFIX': to_prefix,
      'LIBDIR': get_option('libdir'),
      'INCLUDEDIR': get_option('includedir'),
      'VERSION': meson.project_version(),
    },
    install_dir: get_option('libdir') / 'cmake/Pinion',
  )
endforeach
