# find_package(foster) gives the target foster::foster.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/foster-targets.cmake)
