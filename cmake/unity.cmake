# compile_by_folder(TARGET) compiles the sources of each folder as one unit, so that the libraries' headers are read
# once. That makes a fresh build, and the linter, several times as fast. Names in unnamed namespaces must therefore
# differ within a folder. With -DFOSTER_UNITY=OFF each source is compiled alone, which is faster after a small edit.
option(FOSTER_UNITY "Compile each folder as one unit" ON)

function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${FOSTER_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    # Highway includes such a source once for each instruction set.
    file(STRINGS ${source} includes_itself REGEX "HWY_TARGET_INCLUDE")
    if(NOT includes_itself)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
