json = dependency('nlohmann_json')
# Both are used as headers only.
fmt = dependency('fmt').partial_dependency(includes: true)
xxhash = dependency('libxxhash').partial_dependency(includes: true)

support_needs = declare_dependency(
  include_directories: [public_headers, include_directories('..')],
  dependencies: [fmt, dependency('threads'), dependency('dl')],
)
support = declare_dependency(
  dependencies: support_needs,
  link_with: static_library(
    'support',
    'build_inputs.cpp',
    'disk_cache.cpp',
    'elf_file.cpp',
    'error.cpp',
    'file.cpp',
    'fork.cpp',
    'install_folders.cpp',
    'log.cpp',
    'object_code.cpp',
    'pack.cpp',
    'pixel_format.cpp',
    'process.cpp',
    'resource_limits.cpp',
    'seal.cpp',
    'settings.cpp',
    'shared_library.cpp',
    'spirv.cpp',
    'spirv_check.cpp',
    'spirv_preparation.cpp',
    'spirv_types.cpp',
    'text.cpp',
    'thread.cpp',
    'trace_file.cpp',
    dependencies: [support_needs, xxhash],
    gnu_symbol_visibility: 'inlineshidden',
  ),
)
