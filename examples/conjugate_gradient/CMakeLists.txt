# Builds solve.cpp against an installed Pinion: cmake -B out -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.16)
project(conjugate_gradient CXX)
find_package(Pinion 0.1 REQUIRED)

add_executable(solve solve.cpp)
target_compile_features(solve PRIVATE cxx_std_17)
target_compile_definitions(solve PRIVATE KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/solver.cl")
target_link_libraries(solve Pinion::pinion)
