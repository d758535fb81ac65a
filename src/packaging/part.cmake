include(GNUInstallDirs)

set(packaging ${CMAKE_CURRENT_LIST_DIR})
add_executable(write_manual
  ${packaging}/write_manual.cpp ${packaging}/man_page.cpp ${packaging}/completions.cpp)
target_link_libraries(write_manual PRIVATE ${TEZLENS_LAYERS})
target_compile_options(write_manual PRIVATE -O0)
tezlens_compile_by_folder(write_manual 100 3)
add_custom_command(OUTPUT tezlens.1 tezlens.bash _tezlens COMMAND write_manual DEPENDS write_manual)
add_custom_target(manual DEPENDS tezlens.1 tezlens.bash _tezlens)
# So that whatever has built the program can be installed.
add_dependencies(tezlens manual)

set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS tezlens)
install(FILES ${PROJECT_BINARY_DIR}/tezlens.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/tezlens.bash DESTINATION ${data}/bash-completion/completions
  RENAME tezlens)
# Debian's zsh searches site-functions under /usr/local, but only vendor-completions under /usr.
foreach(folder IN ITEMS site-functions vendor-completions)
  install(FILES ${PROJECT_BINARY_DIR}/_tezlens DESTINATION ${data}/zsh/${folder})
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/src/spark DESTINATION ${data}/tezlens
  FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
  DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES ${packaging}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The tezlens project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "explains the task counts of Hive on Tez from its logs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Reads hive.log and Tez logs into SQLite, recomputes each vertex's task count,
audits a fleet's history, and recovers a table's partitions.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4 (>= 7.85)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
include(CPack)
