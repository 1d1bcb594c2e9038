find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(foster_tests ${sources})
target_link_libraries(foster_tests PRIVATE foster_verify GTest::gmock GTest::gtest_main)
target_compile_definitions(foster_tests PRIVATE FOSTER_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
gtest_discover_tests(foster_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
