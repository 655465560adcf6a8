opencl_headers = cc.has_header('CL/cl_ext.h', required: get_option('opencl'))
if opencl_headers
  backends += {
    'opencl': declare_dependency(
      link_whole: static_library(
        'opencl',
        'build.cpp',
        'context.cpp',
        'device.cpp',
        'function.cpp',
        'icd_loader.cpp',
        'memory.cpp',
        'module.cpp',
        'platform.cpp',
        'signatures.cpp',
        'stored_binary.cpp',
        'stream.cpp',
        'submission.cpp',
        'type_probe.cpp',
        'usm.cpp',
        dependencies: formats,
        gnu_symbol_visibility: 'inlineshidden',
        override_options: merged,
      ),
    ),
  }
endif
