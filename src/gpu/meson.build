json = dependency('nlohmann_json')
gpu_backend = declare_dependency(
  link_whole: static_library(
    'gpu',
    'clock.cpp',
    'context.cpp',
    'device.cpp',
    'driver.cpp',
    'fence.cpp',
    'function.cpp',
    'group_size.cpp',
    'kernel_list.cpp',
    'memory.cpp',
    'module.cpp',
    'platform.cpp',
    'stream.cpp',
    'transfer.cpp',
    dependencies: [support, json],
    gnu_symbol_visibility: 'inlineshidden',
    build_by_default: false,
  ),
)
