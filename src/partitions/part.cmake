pkg_check_modules(REMOTE REQUIRED IMPORTED_TARGET libcurl libcrypto thrift)
target_link_libraries(tezlens_src PUBLIC PkgConfig::REMOTE)
