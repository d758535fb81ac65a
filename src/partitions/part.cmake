pkg_check_modules(THRIFT REQUIRED IMPORTED_TARGET thrift)
target_link_libraries(tezlens_libraries INTERFACE PkgConfig::THRIFT)

# Thrift's header casts any byte of a reply to its enum of types, before we can refuse the reply.
if(TEZLENS_SANITIZE)
  set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/thrift_client.cpp
    ${CMAKE_CURRENT_LIST_DIR}/thrift_value.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=enum)
endif()
