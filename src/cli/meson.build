cli_sources = files('list.cpp', 'main.cpp')
cli_dependencies = [support, dependency('CLI11'), dependency('nlohmann_json')]
