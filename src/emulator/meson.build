if get_option('emulator').allowed()
  emulator_code = static_library(
    'emulator',
    'block.cpp',
    'checks/checked_launch.cpp',
    'checks/checker.cpp',
    'checks/faults.cpp',
    'checks/happens_before.cpp',
    'checks/objects.cpp',
    'checks/race_shadow.cpp',
    'checks/tracked_memory.cpp',
    'context.cpp',
    'graph.cpp',
    'host.cpp',
    'launch.cpp',
    'module.cpp',
    'platform.cpp',
    'queue.cpp',
    'thread_pool.cpp',
    'tiling.cpp',
    'transfer.cpp',
    'virtual_memory.cpp',
    dependencies: formats,
    gnu_symbol_visibility: 'inlineshidden',
    override_options: merged,
  )
  backends += {'emulator': declare_dependency(link_whole: emulator_code)}
endif
