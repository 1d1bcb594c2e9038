file(GLOB sources CONFIGURE_DEPENDS *.cpp claims/*.cpp report/*.cpp)
add_library(foster_verify ${sources})
target_link_libraries(foster_verify PUBLIC foster_solvers PRIVATE tomlplusplus::tomlplusplus)
target_compile_definitions(foster_verify PUBLIC FOSTER_VERSION="${PROJECT_VERSION}")
embed_files(foster_verify report_templates report/page.html report/style.css)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(foster ${cli_sources})
target_link_libraries(foster PRIVATE foster_verify CLI11::CLI11)
