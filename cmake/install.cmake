# cmake --install, the package for find_package(foster), and Debian packages from CPack.
include(CMakePackageConfigHelpers)

install(TARGETS foster COMPONENT program)
install(DIRECTORY docs examples models reports studies DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program
  PATTERN __pycache__ EXCLUDE PATTERN work EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE packages.txt DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
if(TARGET foster_sumo)
  install(TARGETS foster_sumo DESTINATION lib/foster COMPONENT sumo)
endif()

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/foster)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/foster)
set_target_properties(foster_verify PROPERTIES EXPORT_NAME foster)
install(TARGETS foster_model foster_check foster_lib foster_solvers foster_verify
  EXPORT foster COMPONENT development INCLUDES DESTINATION ${headers})
install(DIRECTORY lib solvers verify DESTINATION ${headers} COMPONENT development FILES_MATCHING PATTERN *.hpp)
install(FILES foster.hpp DESTINATION ${headers} COMPONENT development)
install(EXPORT foster NAMESPACE foster:: FILE foster-targets.cmake DESTINATION ${package} COMPONENT development)
write_basic_package_version_file(foster-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/foster-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/foster-config-version.cmake
  DESTINATION ${package} COMPONENT development)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The foster project")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL program development)
if(TARGET foster_sumo)
  list(APPEND CPACK_COMPONENTS_ALL sumo)
endif()
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME foster)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS gnuplot-nox)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_SUMO_PACKAGE_NAME foster-sumo)
set(CPACK_DEBIAN_SUMO_PACKAGE_DEPENDS "foster (= ${PROJECT_VERSION}), sumo")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libfoster-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "coinor-libclp-dev, libboost-dev, libeigen3-dev, libfmt-dev, libgmp-dev, libmpfr-dev, \
libhwy-dev, libtomlplusplus-dev, nlohmann-json3-dev, pkg-config, zlib1g-dev")
include(CPack)
