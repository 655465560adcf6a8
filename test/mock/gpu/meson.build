mock_core = static_library(
  'mock_core',
  'core.cpp',
  'graphs.cpp',
  'launch.cpp',
  'memory.cpp',
  'module.cpp',
  'streams.cpp',
  'virtual_memory.cpp',
  dependencies: formats,
  override_options: merged,
)
subdir('executor')

# Each mock's name, with its code and the list of what it exports.
mock_parts = {}
if 'cuda' in plugins
  zstd = dependency('libzstd')
  code = static_library('mock_cuda', 'cuda.cpp', 'cuda_image.cpp', dependencies: [formats, cuda_headers, zstd], link_with: ptx_executor)
  mock_parts += {
    'cuda': [code, 'exports.map'],
    'cuda_minimal': [code, 'cuda_minimal.map'],
    'cuda_broken': [code, 'cuda_broken.map'],
  }
endif
foreach version : 'hip' in plugins ? ['5', '6', '7'] : []
  code = static_library(
    'mock_hip' + version,
    'hip.cpp',
    cpp_args: '-DMOCK_HIP=' + version,
    dependencies: [formats, json, hip_headers],
    link_with: amdgpu_executor,
  )
  mock_parts += {'hip' + version: [code, 'exports.map']}
endforeach

gpu_mocks = {}
foreach name, parts : mock_parts
  gpu_mocks += {
    name: shared_library(
      name + '_mock',
      link_whole: [parts[0], mock_core],
      link_args: '-Wl,--version-script=' + meson.current_source_dir() / parts[1],
      link_depends: parts[1],
    ),
  }
endforeach
