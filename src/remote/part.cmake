pkg_check_modules(REMOTE REQUIRED IMPORTED_TARGET libcrypto krb5-gssapi)
# Only its headers: libcurl.cpp loads the library.
pkg_check_modules(CURL REQUIRED libcurl>=7.85)
target_include_directories(tezlens_libraries SYSTEM INTERFACE ${CURL_INCLUDE_DIRS})
target_link_libraries(tezlens_libraries INTERFACE PkgConfig::REMOTE)
