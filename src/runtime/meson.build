runtime_sources = files(
  'api/programs.cpp',
  'api/registry.cpp',
  'programs/bundle.cpp',
  'programs/constants.cpp',
  'programs/descriptor.cpp',
  'programs/device_libraries.cpp',
  'programs/image.cpp',
  'programs/kernel.cpp',
  'programs/program.cpp',
  'programs/program_manager.cpp',
  'programs/registry.cpp',
)
