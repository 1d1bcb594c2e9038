# What a model and its exactly known policies mean.
file(GLOB model_sources CONFIGURE_DEPENDS base/*.cpp number/*.cpp model/*.cpp cells/*.cpp policy/*.cpp)
add_library(foster_model ${model_sources})
compile_by_folder(foster_model)
target_link_libraries(foster_model
  PUBLIC fmt::fmt Boost::headers nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::gmp tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
target_compile_features(foster_model PUBLIC cxx_std_20)
target_compile_definitions(foster_model PUBLIC JSON_DIAGNOSTICS=1)  # errors name the field
file(GLOB catalogue CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.toml)
embed_files(foster_model catalogue ${catalogue})

# The checker sees the model code and nothing else. Its error bounds count every rounding, so none may be fused away.
file(GLOB check_sources CONFIGURE_DEPENDS check/*.cpp)
add_library(foster_check ${check_sources})
compile_by_folder(foster_check)
target_link_libraries(foster_check PUBLIC foster_model)
target_compile_options(foster_check PRIVATE -ffp-contract=off)

file(GLOB sources CONFIGURE_DEPENDS sim/*.cpp nn/*.cpp learned/*.cpp)
add_library(foster_lib ${sources})
target_link_libraries(foster_lib PUBLIC foster_check Eigen3::Eigen hwy::hwy)

# SUMO is optional, and is reached through a module beside the program: linking it would slow every command's start.
file(GLOB traffic_sources CONFIGURE_DEPENDS traffic/*.cpp)
target_sources(foster_lib PRIVATE ${traffic_sources})
compile_by_folder(foster_lib)
target_link_libraries(foster_lib PRIVATE ${CMAKE_DL_LIBS})
find_path(sumo_headers libsumo/libsumo.h NO_CACHE)
find_library(sumo_library sumocpp NO_CACHE)
if(sumo_headers AND sumo_library)
  add_library(foster_sumo MODULE traffic/sumo/module.cpp)
  target_include_directories(foster_sumo SYSTEM PRIVATE ${sumo_headers})
  target_link_libraries(foster_sumo PRIVATE fmt::fmt ${sumo_library})
  set_target_properties(foster_sumo PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(foster_lib foster_sumo)
else()
  message(STATUS "SUMO not found: `foster traffic` needs it, and `./run sumo` installs it")
  file(REMOVE ${PROJECT_BINARY_DIR}/foster_sumo.so)
endif()
