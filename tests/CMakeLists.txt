find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/fuzz/[^/]*$")
add_executable(foster_tests ${sources})
compile_by_folder(foster_tests)
# Optimising the tests further would take longer than it saves.
target_compile_options(foster_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(foster_tests PRIVATE foster_verify Eigen3::Eigen PkgConfig::gmp GTest::gmock GTest::gtest_main)
target_compile_definitions(foster_tests PRIVATE FOSTER_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
  FOSTER_PROGRAM="$<TARGET_FILE:foster>")
add_dependencies(foster_tests foster)
gtest_discover_tests(foster_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

# The fuzzers are linked only with Clang. This keeps them compiling, and linted.
add_library(foster_fuzz_harnesses OBJECT fuzz/model.cpp fuzz/certificate.cpp)
target_link_libraries(foster_fuzz_harnesses PRIVATE foster_check)
