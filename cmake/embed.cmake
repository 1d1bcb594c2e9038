# embed_files(TARGET NAME FILES...) compiles text files into TARGET, behind
#   std::span<const foster::EmbeddedFile> foster::NAME();
function(embed_files target name)
  set(entries "")
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path)
    cmake_path(GET path STEM stem)
    file(READ ${path} text)
    string(APPEND entries "{\"${stem}\", R\"embedded(${text})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "lib/base/embedded.hpp"
namespace foster {
std::span<const EmbeddedFile> @name@() {
  static constexpr EmbeddedFile files[] = {@entries@};
  return files;
}
}
]])
  target_sources(${target} PRIVATE ${source})
endfunction()
