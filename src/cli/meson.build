cli_sources = files(
  'cache.cpp',
  'checked_run.cpp',
  'config.cpp',
  'doctor.cpp',
  'exec.cpp',
  'icd.cpp',
  'info.cpp',
  'installation.cpp',
  'list.cpp',
  'main.cpp',
)
redirect_sources = files('redirect.c', 'sycl_images.c')
cli_dependencies = [formats, json, dependency('CLI11')]
