set(PYBIND11_FINDPYTHON ON)
find_package(pybind11 2.12 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
compile_by_folder(_core)
target_link_libraries(_core PRIVATE foster_verify foster_huge_pages)
# So that the module uses its own operator new, and not the one that the interpreter has loaded.
target_link_options(_core PRIVATE -Wl,-Bsymbolic-functions)

install(TARGETS _core DESTINATION foster COMPONENT python EXCLUDE_FROM_ALL)
if(SKBUILD)
  install(TARGETS foster DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python EXCLUDE_FROM_ALL)
  if(TARGET foster_sumo)
    install(FILES $<TARGET_FILE:foster_sumo> DESTINATION foster COMPONENT python EXCLUDE_FROM_ALL)
    install(FILES $<TARGET_FILE:foster_sumo> DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python EXCLUDE_FROM_ALL)
  endif()
endif()
