# The build folder gets a copy of the package, which finds the library two folders up.
package_folder = wheel ? python.get_install_dir(pure: false) / 'pinion' : ''
foreach name : [
  '__init__.py',
  '__main__.py',
  '_library.py',
  'array.py',
  'device.py',
  'dlpack.py',
  'errors.py',
  'fast_launch.py',
  'graph.py',
  'image.py',
  'indexing.py',
  'kernel.py',
  'lifetime.py',
  'parameter.py',
  'pi.py',
  'py.typed',
  'queue.py',
  'ring.py',
  'session.py',
  'sharing.py',
  'source.py',
  'struct_layout.py',
  'struct_source.py',
]
  fs.copyfile(name)
  if wheel
    python.install_sources(name, subdir: 'pinion', pure: false)
  endif
endforeach

described_headers = []
foreach name : [
  'device.h',
  'device_manager.h',
  'graph.h',
  'kernel.h',
  'loader.h',
  'memory.h',
  'pi.h',
  'pi_ext.h',
  'pi_ext_functions.def',
  'pi_functions.def',
  'program.h',
  'program_manager.h',
  'queue.h',
  'registry.h',
  'ring.h',
]
  described_headers += files('../../include/pinion' / name)
endforeach
custom_target(
  output: 'tables.json',
  depend_files: described_headers,
  command: [
    python,
    files('../generate_tables.py'),
    meson.project_source_root() / 'include/pinion',
    wheel ? 'lib/libpinion.so' : '../../libpinion.so.0',
    '@OUTPUT@',
  ],
  build_by_default: true,
  install: wheel,
  install_dir: package_folder,
  install_tag: 'python-runtime',
)
