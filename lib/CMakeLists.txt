# What a problem is. Everything a model means is in foster_model; foster_lib adds what acts on one.
file(GLOB model_sources CONFIGURE_DEPENDS base/*.cpp number/*.cpp model/*.cpp cells/*.cpp)
add_library(foster_model ${model_sources})
target_link_libraries(foster_model
  PUBLIC fmt::fmt Boost::headers
  PRIVATE PkgConfig::gmp tomlplusplus::tomlplusplus)
file(GLOB catalogue CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.toml)
embed_files(foster_model catalogue ${catalogue})

file(GLOB sources CONFIGURE_DEPENDS policy/*.cpp sim/*.cpp nn/*.cpp)
add_library(foster_lib ${sources})
target_link_libraries(foster_lib PUBLIC foster_model Eigen3::Eigen nlohmann_json::nlohmann_json hwy::hwy)
