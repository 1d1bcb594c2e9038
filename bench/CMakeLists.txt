find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(foster_bench ${sources})
target_link_libraries(foster_bench PRIVATE foster_solvers benchmark::benchmark_main)
