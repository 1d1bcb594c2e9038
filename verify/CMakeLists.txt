file(GLOB sources CONFIGURE_DEPENDS *.cpp claims/*.cpp report/*.cpp)
add_library(foster_verify ${sources})
target_link_libraries(foster_verify PUBLIC foster_solvers PRIVATE tomlplusplus::tomlplusplus)
target_compile_definitions(foster_verify PUBLIC FOSTER_VERSION="${PROJECT_VERSION}")
