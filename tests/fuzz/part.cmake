# Each NAME_fuzzer.cpp is a libFuzzer target, and all share one build of the code under test.
option(TEZLENS_FUZZ "Build the libFuzzer targets; needs clang" OFF)

file(GLOB fuzzers CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*_fuzzer.cpp)

if(NOT TEZLENS_FUZZ)
  # Never built: it puts the files into compile_commands.json, for clang-tidy.
  add_library(tezlens_fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers}
    ${CMAKE_CURRENT_LIST_DIR}/fake_libcurl.cpp ${CMAKE_CURRENT_LIST_DIR}/read_text.cpp)
  target_link_libraries(tezlens_fuzzers PRIVATE tezlens_libraries)
  return()
endif()

# All between a file's bytes and the rows that are derived from it.
set(folders parsers rules src/columns src/derive src/format src/observation)
list(TRANSFORM folders REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/\\1/*.cpp")
file(GLOB_RECURSE fuzzed CONFIGURE_DEPENDS ${folders})
set(files src/ingest/*_context.cpp src/ingest/attribution.cpp src/ingest/connections.cpp
  src/ingest/observation_sink.cpp src/partitions/*_value.cpp src/remote/aws_profile.cpp
  src/remote/environment.cpp src/remote/hadoop_conf.cpp src/remote/location.cpp
  tests/fuzz/read_text.cpp tests/support/derived.cpp tests/parsers/input/pack.cpp)
list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB files CONFIGURE_DEPENDS ${files})
add_library(tezlens_fuzzed OBJECT EXCLUDE_FROM_ALL ${fuzzed} ${files})
target_compile_options(tezlens_fuzzed PRIVATE -fsanitize=fuzzer-no-link)
target_link_libraries(tezlens_fuzzed PUBLIC tezlens_libraries)
target_precompile_headers(tezlens_fuzzed PRIVATE ${TEZLENS_HEADERS})
tezlens_compile_by_folder(tezlens_fuzzed 100 3)

# RapidJSON compares an offset from its stack's null pointer before it first allocates.
set_source_files_properties(${PROJECT_SOURCE_DIR}/parsers/listing/json_listing.cpp
  ${PROJECT_SOURCE_DIR}/parsers/export/json_rows.cpp ${PROJECT_SOURCE_DIR}/src/format/json.cpp
  PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow SKIP_PRECOMPILE_HEADERS ON)

# Thrift's header casts any byte to its enum of types.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/partitions/thrift_value.cpp
  ${CMAKE_CURRENT_LIST_DIR}/remote_fuzzer.cpp
  PROPERTIES COMPILE_OPTIONS -fno-sanitize=enum SKIP_PRECOMPILE_HEADERS ON)
foreach(fuzzer IN LISTS fuzzers)
  get_filename_component(target ${fuzzer} NAME_WE)
  add_executable(${target} ${fuzzer})
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${target} PRIVATE tezlens_fuzzed)
endforeach()

# The clients, with a stand-in for all that could reach a server.
file(GLOB clients CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/remote/*.cpp
  ${PROJECT_SOURCE_DIR}/src/partitions/*.cpp)
list(FILTER clients EXCLUDE REGEX "/(kerberos|libcurl|metastore|recovery|thrift_[a-z]+).cpp$")
list(REMOVE_ITEM clients ${files})
target_sources(replies_fuzzer PRIVATE ${clients} ${PROJECT_SOURCE_DIR}/src/ingest/live.cpp
  ${CMAKE_CURRENT_LIST_DIR}/fake_libcurl.cpp)
target_link_options(replies_fuzzer PRIVATE -Wl,--wrap=nanosleep)
tezlens_compile_by_folder(replies_fuzzer 100 3)
