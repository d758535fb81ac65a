cmake_minimum_required(VERSION 3.20)
project(tezlens VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

option(TEZLENS_WERROR "Treat compiler warnings as errors" OFF)
option(TEZLENS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TEZLENS_TESTS "Build the tests" ON)

# Java rounds after every float step, so a fused multiply-add would change task counts.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 raises both falsely, inside std::string and std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  # Intel's Skylake family is slow at jumps that cross a 32-byte boundary.
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-Wa,-mbranches-within-32B-boundaries TEZLENS_CAN_ALIGN_JUMPS)
  if(TEZLENS_CAN_ALIGN_JUMPS)
    add_compile_options(-Wa,-mbranches-within-32B-boundaries)
  endif()
  add_compile_options(-fno-plt)
endif()
if(TEZLENS_WERROR)
  add_compile_options(-Werror)
endif()
if(TEZLENS_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(${PROJECT_SOURCE_DIR})

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost REQUIRED COMPONENTS iostreams)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
pkg_check_modules(PARSING REQUIRED IMPORTED_TARGET
  re2 libisal libarchive liblzma libzstd liblz4 snappy pugixml)
pkg_check_modules(STORAGE REQUIRED IMPORTED_TARGET libxxhash)
# Debian's shared SQLite calls its own functions through the loader's table, which costs an ingest 5%.
find_library(SQLITE_LIBRARY NAMES libsqlite3.a sqlite3 REQUIRED)
target_link_libraries(PkgConfig::STORAGE INTERFACE ${SQLITE_LIBRARY} ${CMAKE_DL_LIBS})

# Only the sanitized build precompiles headers, since clang-tidy cannot read those of g++.
function(tezlens_precompile target)
  if(TEZLENS_SANITIZE)
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <filesystem> <functional> <map>
      <memory> <optional> <set> <sstream> <string> <unordered_map> <vector> <fmt/core.h> ${ARGN})
  endif()
endfunction()

# Object libraries, because an archive would drop the files that only register themselves.
function(tezlens_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/src/(main|packaging/[^/]*)\\.cpp$")
  add_library(tezlens_${name} OBJECT ${sources})
  target_link_libraries(tezlens_${name} PUBLIC fmt::fmt ${ARGN})
  tezlens_precompile(tezlens_${name})
endfunction()
tezlens_layer(parsers PkgConfig::PARSING Boost::iostreams simdjson::simdjson)
tezlens_layer(rules)
tezlens_layer(src tezlens_parsers PkgConfig::STORAGE CLI11::CLI11 Threads::Threads)
set_source_files_properties(src/cli/command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS TEZLENS_VERSION="${PROJECT_VERSION}")
set(TEZLENS_LAYERS tezlens_parsers tezlens_rules tezlens_src)

add_executable(tezlens src/main.cpp)
target_link_libraries(tezlens PRIVATE ${TEZLENS_LAYERS})

# Parts that generate, embed or install files keep their own build rules.
file(GLOB parts CONFIGURE_DEPENDS src/*/part.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()

if(TEZLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
