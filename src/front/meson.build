plugin_exports = meson.current_source_dir() / 'exports.map'

front_code = static_library(
  'front',
  'binding.cpp',
  'pi/buffer.cpp',
  'pi/build.cpp',
  'pi/command_buffer.cpp',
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
pi_front = declare_dependency(
  dependencies: core,
  # Never unloaded: a client may dlclose a plugin whose threads or handles are still alive.
  link_args: '-Wl,-z,nodelete',
  link_whole: front_code,
)
no_icd_code = static_library('no_icd', 'no_icd.cpp', dependencies: formats)

has_icd = cc.has_header('CL/cl_icd.h', args: '-DCL_TARGET_OPENCL_VERSION=300', required: get_option('icd'))
if has_icd
  subdir('cl')
endif
