wanted = get_option('compiler')
llvm_config = find_program('llvm-config-19', required: wanted)
compiler_found = llvm_config.found()
if not compiler_found
  subdir_done()
endif

llvm = {}
foreach folder : ['bindir', 'includedir', 'libdir']
  llvm += {folder: run_command(llvm_config, '--' + folder, check: true).stdout().strip()}
endforeach

clang = find_program(llvm['bindir'] / 'clang', required: wanted)
libclc = dependency('libclc', required: wanted)
compiler_dependencies = [formats, dependency('CLI11')]
foreach name : ['lldELF', 'lldCommon', 'clang-cpp', 'LLVM']
  compiler_dependencies += cpp.find_library(name, dirs: llvm['libdir'], required: wanted)
endforeach
# LLD is a static library.
compiler_dependencies += [dependency('zlib', required: wanted), dependency('libzstd', required: wanted)]

foreach needed : [clang, libclc] + compiler_dependencies
  compiler_found = compiler_found and needed.found()
endforeach
if not compiler_found
  subdir_done()
endif

# One library of built-in functions for each family of targets, which the program embeds.
embedded_builtins = {}
foreach family : ['amd', 'host', 'nvidia']
  bitcode = custom_target(
    input: 'builtins' / family + '.cl',
    output: family + '-builtins.bc',
    depfile: family + '-builtins.d',
    command: [
      clang,
      ['--target=spir64', '-cl-std=CL3.0', '-cl-no-stdinc', '-O1', '-Wall', '-Wno-parentheses', '-Werror'],
      ['-Xclang', '-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue'],
      ['-MD', '-MF', '@DEPFILE@', '-c', '-emit-llvm', '@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
  embedded_builtins += {family: embed.process(bitcode)}
endforeach

compiler_arguments = [
  '-isystem' + llvm['includedir'],
  '-Wno-mismatched-new-delete', # GCC cannot see that LLVM's own operators match
  '-DPINION_CLANG_HEADERS="@0@"'.format(llvm['libdir'] / 'clang/19/include'),
  '-DPINION_LIBCLC="@0@"'.format(libclc.get_variable('libexecdir') / 'nvptx64--.bc'),
  '-DPINION_ROCM_LIBRARIES="@0@"'.format(get_option('rocm_libraries')),
]

stage_sources = {
  'common': [
    'calls.cpp',
    'debug_variables.cpp',
    'inputs.cpp',
    'linker.cpp',
    'options.cpp',
    'passes.cpp',
    'resources.cpp',
    'signature.cpp',
  ],
  'frontend': [
    'frontend/objects.cpp',
    'frontend/source_reader.cpp',
    'frontend/spirv_reader.cpp',
  ],
  'lowering': [
    'lowering/atomics.cpp',
    'lowering/conversions.cpp',
    'lowering/flatten.cpp',
    'lowering/libraries.cpp',
    'lowering/lowering.cpp',
    'lowering/overloads.cpp',
    'lowering/partial_stores.cpp',
    'lowering/printing.cpp',
    'lowering/space_casts.cpp',
  ],
  'checks': [
    'checks/accesses.cpp',
    'checks/checked_kernel.cpp',
    'checks/hooks.cpp',
    'checks/instrumenter.cpp',
    'checks/locations.cpp',
    'checks/pointer_tracer.cpp',
    'checks/shadows.cpp',
    'checks/synchronization.cpp',
    'checks/variables.cpp',
  ],
  'host': [
    'host/accumulators.cpp',
    'host/descriptor.cpp',
    'host/group_function.cpp',
    'host/id_strides.cpp',
    'host/item_loops.cpp',
    'host/joined_elements.cpp',
    'host/live_values.cpp',
    'host/math_library.cpp',
    'host/outlining.cpp',
    'host/own_vectors.cpp',
    'host/partitions.cpp',
    'host/preparation.cpp',
    'host/private_arrays.cpp',
    'host/reducible.cpp',
    'host/regions.cpp',
    'host/row_limit.cpp',
    'host/rows.cpp',
    'host/scattered_loads.cpp',
    'host/suspension.cpp',
    'host/target.cpp',
    'host/traversal.cpp',
    'host/uniformity.cpp',
    embedded_builtins['host'],
  ],
  'simd': [
    'host/simd/accesses.cpp',
    'host/simd/contiguity.cpp',
    'host/simd/cost_model.cpp',
    'host/simd/grid_stride.cpp',
    'host/simd/indices.cpp',
    'host/simd/item_code.cpp',
    'host/simd/linear_stride.cpp',
    'host/simd/operations.cpp',
    'host/simd/packing.cpp',
    'host/simd/polling.cpp',
    'host/simd/prefetch.cpp',
    'host/simd/registers.cpp',
    'host/simd/schedule.cpp',
    'host/simd/speculation.cpp',
    'host/simd/stride_analysis.cpp',
    'host/simd/transpose.cpp',
    'host/simd/vector_builder.cpp',
    'host/simd/widening.cpp',
    'host/simd/yields.cpp',
  ],
  'gpu': [
    'gpu/amd.cpp',
    'gpu/approximations.cpp',
    'gpu/entry.cpp',
    'gpu/member_masks.cpp',
    'gpu/memory_model.cpp',
    'gpu/nvidia.cpp',
    'gpu/nvidia_approximations.cpp',
    'gpu/nvidia_atomics.cpp',
    'gpu/nvidia_printing.cpp',
    'gpu/nvidia_vectors.cpp',
    'gpu/symbols.cpp',
    'gpu/target.cpp',
    embedded_builtins['amd'],
    embedded_builtins['nvidia'],
  ],
}
compiler_stages = []
foreach name, sources : stage_sources
  compiler_stages += static_library(
    'compiler_' + name,
    sources,
    cpp_args: compiler_arguments,
    dependencies: compiler_dependencies,
    override_options: merged,
  )
endforeach
compiler_tool_sources = files('tool/compilation.cpp', 'tool/main.cpp')
