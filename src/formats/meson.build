# It is used as headers only.
xxhash = dependency('libxxhash').partial_dependency(includes: true)

formats = declare_dependency(
  dependencies: support,
  link_with: static_library(
    'formats',
    'build_inputs.cpp',
    'checksum.cpp',
    'disk_cache.cpp',
    'elf_file.cpp',
    'object_code.cpp',
    'pack.cpp',
    'pixel_format.cpp',
    'shared_library.cpp',
    'spirv.cpp',
    'spirv_check.cpp',
    'spirv_preparation.cpp',
    'spirv_types.cpp',
    'trace_file.cpp',
    dependencies: [support_needs, xxhash],
    gnu_symbol_visibility: 'inlineshidden',
    override_options: merged,
  ),
)
