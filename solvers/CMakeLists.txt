file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(foster_solvers ${sources})
compile_by_folder(foster_solvers)
target_link_libraries(foster_solvers PUBLIC foster_lib OpenMP::OpenMP_CXX PRIVATE PkgConfig::clp PkgConfig::gmp)
