# What lets other builds find an installed Pinion, wherever it has been moved.
install_subdir('../include/pinion', install_dir: get_option('includedir'))

libdir_to_prefix = ''
foreach folder : get_option('libdir').split('/')
  libdir_to_prefix = libdir_to_prefix / '..'
endforeach
foreach name, folder : {
  'PinionConfig.cmake': 'cmake/Pinion',
  'PinionConfigVersion.cmake': 'cmake/Pinion',
  'pinion.pc': 'pkgconfig',
}
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'LIBDIR_TO_PREFIX': libdir_to_prefix,
      'LIBDIR': get_option('libdir'),
      'INCLUDEDIR': get_option('includedir'),
      'VERSION': meson.project_version(),
    },
    install_dir: get_option('libdir') / folder,
  )
endforeach
