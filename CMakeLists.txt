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
option(TEZLENS_UNITY "Compile each folder as one unit" ON)
option(TEZLENS_TESTS "Build the tests" ON)

# Java rounds after every float step, so a fused multiply-add would change task counts.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-plt)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 raises both falsely, inside std::string and std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  # Collecting its garbage is a twentieth of the compiler's time.
  add_compile_options(--param=ggc-min-heapsize=1000000)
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
  re2 libisal libarchive liblzma libzstd liblz4 snappy pugixml libxxhash)
pkg_check_modules(STORAGE REQUIRED IMPORTED_TARGET tomlplusplus)
find_path(PROTOZERO_FOLDER protozero/pbf_reader.hpp REQUIRED)
# Debian's shared SQLite calls its own functions through the loader's table, which costs an ingest 5%.
find_library(SQLITE_LIBRARY NAMES libsqlite3.a sqlite3 REQUIRED)
target_link_libraries(PkgConfig::STORAGE INTERFACE ${SQLITE_LIBRARY} ${CMAKE_DL_LIBS})

# These headers are precompiled, since they are most of what a file takes to parse.
set(TEZLENS_HEADERS <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <condition_variable>
  <deque> <filesystem> <fstream> <functional> <iostream> <map> <memory> <mutex> <optional> <set> <span>
  <sstream> <string> <thread> <unordered_map> <variant> <vector> <fmt/format.h> <re2/re2.h>)
add_library(tezlens_libraries INTERFACE)
target_link_libraries(tezlens_libraries INTERFACE fmt::fmt PkgConfig::PARSING PkgConfig::STORAGE
  Boost::iostreams simdjson::simdjson CLI11::CLI11 Threads::Threads)
target_compile_definitions(tezlens_libraries INTERFACE TEZLENS_VERSION="${PROJECT_VERSION}")
# A folder is compiled as one unit, `size` files at most, since its files use the same templates. So
# two files of a folder cannot give one name to different things. Folders that lie more than `depth`
# deep are compiled with their parent.
function(tezlens_compile_by_folder target size depth)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(REPLACE / ";" folder ${folder})
    list(SUBLIST folder 0 ${depth} folder)
    list(JOIN folder _ folder)
    list(LENGTH in_${folder} before)
    list(APPEND in_${folder} ${source})
    math(EXPR unit "${before} / ${size}")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${unit})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TEZLENS_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()
# Takes the files below these folders that no earlier layer has. It is an object library, because an
# archive would drop the files that only register themselves.
function(tezlens_layer name optimisation)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  foreach(layer IN LISTS TEZLENS_LAYERS)
    get_target_property(taken ${layer} SOURCES)
    list(REMOVE_ITEM sources ${taken})
  endforeach()
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC tezlens_libraries)
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:${optimisation}>)
  # Each has its own, since g++ returns to a precompiled header's optimisation at some pragmas.
  target_precompile_headers(${name} PRIVATE ${TEZLENS_HEADERS})
  tezlens_compile_by_folder(${name} 100 3)
  set(TEZLENS_LAYERS ${name} ${TEZLENS_LAYERS} PARENT_SCOPE)
endfunction()
# Commands and their rules spend their time in the core or waiting for a server, so their own code
# is optimised less, and compiles faster.
tezlens_layer(tezlens_commands -O1 rules/advice rules/audit rules/diff rules/failures rules/tuning
  src/audit src/cli src/fetch src/output src/remote src/render src/report src/share)
target_precompile_headers(tezlens_commands PRIVATE rules/facts.h)
tezlens_layer(tezlens_core -O2 parsers rules src/columns src/derive src/format src/ingest
  src/observation src/partitions src/store)

add_executable(tezlens src/main.cpp)
target_link_libraries(tezlens PRIVATE ${TEZLENS_LAYERS})
if(NOT TEZLENS_SANITIZE)
  # One thread frees what another has made, which glibc's allocator does slowly.
  find_package(mimalloc REQUIRED)
  target_link_libraries(tezlens PRIVATE -Wl,--push-state,--no-as-needed mimalloc -Wl,--pop-state)
endif()

# Parts that generate, embed or install files keep their own build rules.
file(GLOB parts CONFIGURE_DEPENDS src/*/part.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()

if(TEZLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
