cli_sources = files('cache.cpp', 'devices.cpp', 'list.cpp', 'main.cpp')
cli_dependencies = [support, dependency('CLI11'), dependency('nlohmann_json')]
