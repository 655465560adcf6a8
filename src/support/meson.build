json = dependency('nlohmann_json')
# It is used as headers only.
fmt = dependency('fmt').partial_dependency(includes: true)

support_needs = declare_dependency(
  include_directories: [public_headers, include_directories('..')],
  dependencies: [fmt, dependency('threads'), dependency('dl')],
)
support = declare_dependency(
  dependencies: support_needs,
  link_with: static_library(
    'support',
    'error.cpp',
    'file.cpp',
    'fork.cpp',
    'install_folders.cpp',
    'log.cpp',
    'process.cpp',
    'resource_limits.cpp',
    'settings.cpp',
    'text.cpp',
    'thread.cpp',
    dependencies: support_needs,
    gnu_symbol_visibility: 'inlineshidden',
    override_options: merged,
  ),
)
