cli_sources = files('cache.cpp', 'config.cpp', 'doctor.cpp', 'info.cpp', 'list.cpp', 'main.cpp')
cli_dependencies = [support, json, dependency('CLI11')]
