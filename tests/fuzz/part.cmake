# Each NAME_fuzzer.cpp is a libFuzzer target. Its line "// Links: PATH..." names the folders and
# files, from the project's root, that it is built with, or the library text_road; without one, that
# is all of parsers/.
option(TEZLENS_FUZZ "Build the libFuzzer targets; needs clang" OFF)

file(GLOB fuzzers CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*_fuzzer.cpp)
set(fuzz_libraries
  PkgConfig::PARSING PkgConfig::STORAGE Boost::iostreams simdjson::simdjson fmt::fmt)

if(NOT TEZLENS_FUZZ)
  # Never built: it puts the files into compile_commands.json, for clang-tidy.
  add_library(tezlens_fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers}
    ${CMAKE_CURRENT_LIST_DIR}/read_text.cpp)
  target_link_libraries(tezlens_fuzzers PRIVATE ${fuzz_libraries})
  return()
endif()

# All between a file's text and its checked vertices, compiled once for the targets that share it.
set(road parsers/*.cpp parsers/log/*.cpp parsers/history/*.cpp parsers/export/*.cpp
  rules/*.cpp rules/model/*.cpp
  rules/checks/*.cpp src/derive/*.cpp src/ingest/*_context.cpp src/ingest/attribution.cpp
  src/ingest/observation_sink.cpp src/observation/batch.cpp src/observation/observation.cpp src/observation/scope_key.cpp
  parsers/secrets/*.cpp tests/fuzz/read_text.cpp)
list(TRANSFORM road PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB road CONFIGURE_DEPENDS ${road})
add_library(text_road OBJECT EXCLUDE_FROM_ALL ${road})
target_compile_options(text_road PRIVATE -fsanitize=fuzzer-no-link)
target_link_libraries(text_road PRIVATE ${fuzz_libraries})

# RapidJSON compares an offset from its stack's null pointer before it first allocates.
set_source_files_properties(${PROJECT_SOURCE_DIR}/parsers/listing/json_listing.cpp
  ${PROJECT_SOURCE_DIR}/parsers/export/json_events.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${fuzzers})
foreach(fuzzer IN LISTS fuzzers)
  get_filename_component(target ${fuzzer} NAME_WE)
  add_executable(${target} ${fuzzer})
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${target} PRIVATE ${fuzz_libraries})

  file(STRINGS ${fuzzer} links REGEX "^// Links: ")
  string(REPLACE "// Links: " "" links "${links}")
  string(REPLACE " " ";" links "${links}")
  if(NOT links)
    set(links parsers)
  endif()
  foreach(link IN LISTS links)
    if(TARGET ${link})
      target_link_libraries(${target} PRIVATE ${link})
      continue()
    endif()
    set(linked ${PROJECT_SOURCE_DIR}/${link})
    if(IS_DIRECTORY ${linked})
      file(GLOB_RECURSE linked CONFIGURE_DEPENDS ${linked}/*.cpp)
    endif()
    target_sources(${target} PRIVATE ${linked})
  endforeach()
endforeach()
