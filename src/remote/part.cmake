pkg_check_modules(REMOTE REQUIRED IMPORTED_TARGET libcurl libcrypto krb5-gssapi)
target_link_libraries(tezlens_libraries INTERFACE PkgConfig::REMOTE)
