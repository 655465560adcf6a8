plugin_exports = meson.current_source_dir() / 'exports.map'

front_code = static_library(
  'front',
  'binding.cpp',
  'pi/buffer.cpp',
  'pi/build.cpp',
  'pi/context.cpp',
  'pi/device.cpp',
  'pi/dpcpp.cpp',
  'pi/event.cpp',
  'pi/image.cpp',
  'pi/kernel.cpp',
  'pi/plugin.cpp',
  'pi/program.cpp',
  'pi/queue.cpp',
  'pi/usm.cpp',
  'pi/virtual_memory.cpp',
  dependencies: formats,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: merged,
)
fronts = declare_dependency(
  dependencies: core,
  # Never unloaded: a client may dlclose a plugin whose threads or handles are still alive.
  link_args: ['-Wl,--version-script=' + plugin_exports, '-Wl,-z,nodelete'],
  link_whole: front_code,
)
