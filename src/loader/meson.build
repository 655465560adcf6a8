loader_sources = files('candidates.cpp', 'loader.cpp', 'opened_plugin.cpp')
loader_exports = meson.current_source_dir() / 'exports.map'
