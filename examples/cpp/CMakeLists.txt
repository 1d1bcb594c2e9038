cmake_minimum_required(VERSION 3.25)
project(gap LANGUAGES CXX)

find_package(foster REQUIRED)
add_executable(gap gap.cpp)
target_link_libraries(gap PRIVATE foster::foster)
