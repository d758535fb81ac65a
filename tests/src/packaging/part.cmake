foreach(name IN ITEMS Installed Deb Portable)
  add_test(NAME packaging.${name}
    COMMAND python3 -B ${CMAKE_CURRENT_LIST_DIR}/packages_test.py -v ${name})
  set_tests_properties(packaging.${name} PROPERTIES TIMEOUT 900 LABELS external
    RESOURCE_LOCK install_manifest ENVIRONMENT TEZLENS=$<TARGET_FILE:tezlens>)
endforeach()
