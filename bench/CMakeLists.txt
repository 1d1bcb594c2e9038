find_package(benchmark REQUIRED)

add_library(foster_baselines baselines/stencil_methods.cpp)
target_link_libraries(foster_baselines PUBLIC foster_solvers)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(foster_bench ${sources})
compile_by_folder(foster_bench)
target_link_libraries(foster_bench PRIVATE foster_baselines benchmark::benchmark_main)

# A baseline gets every advantage that a compiler can give.
add_executable(scalar_value_iteration baselines/scalar_value_iteration.cpp)
target_compile_options(scalar_value_iteration PRIVATE -O3 -march=native -ffast-math)
add_executable(plain_ppo baselines/plain_ppo.cpp)
target_compile_options(plain_ppo PRIVATE -O3 -march=native -ffast-math $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
target_link_options(plain_ppo PRIVATE -ffast-math)
target_link_libraries(plain_ppo PRIVATE foster_lib)

file(GLOB sources CONFIGURE_DEPENDS suite/*.cpp)
add_executable(foster_performance ${sources})
compile_by_folder(foster_performance)
target_link_libraries(foster_performance PRIVATE foster_baselines)
target_compile_definitions(foster_performance
  PRIVATE FOSTER_SOURCE="${PROJECT_SOURCE_DIR}" FOSTER_PROGRAMS="${PROJECT_BINARY_DIR}")
add_dependencies(foster_performance foster foster_bench scalar_value_iteration plain_ppo)
