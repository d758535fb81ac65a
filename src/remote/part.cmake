# No imported target: its flags differ when CMake runs a second time, and all would be built again.
pkg_check_modules(REMOTE REQUIRED libcrypto krb5-gssapi)
set(REMOTE_FOLDERS ${REMOTE_INCLUDE_DIRS} CACHE STRING "The headers of OpenSSL and Kerberos")
# Only its headers: libcurl.cpp loads the library.
pkg_check_modules(CURL REQUIRED libcurl>=7.85)
target_include_directories(tezlens_libraries SYSTEM INTERFACE ${REMOTE_FOLDERS} ${CURL_INCLUDE_DIRS})
target_link_libraries(tezlens_libraries INTERFACE ${REMOTE_LINK_LIBRARIES})
