# The shared library would load OpenSSL's TLS as well, at every start.
find_library(THRIFT_LIBRARY NAMES libthrift.a thrift REQUIRED)
target_link_libraries(tezlens_libraries INTERFACE ${THRIFT_LIBRARY})

# Thrift's header casts any byte of a reply to its enum of types, before we can refuse the reply.
if(TEZLENS_SANITIZE)
  set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/thrift_client.cpp
    ${CMAKE_CURRENT_LIST_DIR}/thrift_value.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=enum)
endif()
