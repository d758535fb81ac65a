# Each NAME_fuzzer.cpp is a libFuzzer target. Its line "// Links: PATH..." names the folders and
# files, from the project's root, that it is built with; without one, that is all of parsers/.
option(TEZLENS_FUZZ "Build the libFuzzer targets; needs clang" OFF)

file(GLOB fuzzers CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*_fuzzer.cpp)
set(fuzz_libraries
  PkgConfig::PARSING PkgConfig::STORAGE Boost::iostreams simdjson::simdjson fmt::fmt)

if(NOT TEZLENS_FUZZ)
  # Never built: it puts the files into compile_commands.json, for clang-tidy.
  add_library(tezlens_fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers})
  target_link_libraries(tezlens_fuzzers PRIVATE ${fuzz_libraries})
  return()
endif()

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
    set(linked ${PROJECT_SOURCE_DIR}/${link})
    if(IS_DIRECTORY ${linked})
      file(GLOB_RECURSE linked CONFIGURE_DEPENDS ${linked}/*.cpp)
    endif()
    target_sources(${target} PRIVATE ${linked})
  endforeach()
endforeach()
