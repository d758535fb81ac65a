find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/(bench|fuzz)/[^/]*$")
add_executable(tezlens_tests ${sources})
target_link_libraries(tezlens_tests PRIVATE
  ${TEZLENS_LAYERS} GTest::gmock GTest::gtest_main rapidcheck)
# Optimising the tests' own code costs more build time than it saves.
target_compile_options(tezlens_tests PRIVATE -O0)
target_precompile_headers(tezlens_tests PRIVATE ${TEZLENS_HEADERS} <gmock/gmock.h> ../rules/facts.h)
tezlens_compile_by_folder(tezlens_tests 16 2)
target_compile_definitions(tezlens_tests PRIVATE
  TEZLENS_ROOT="${PROJECT_SOURCE_DIR}" TEZLENS_BINARY="${PROJECT_BINARY_DIR}/tezlens")
gtest_discover_tests(tezlens_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  PROPERTIES TIMEOUT 900 ENVIRONMENT RC_PARAMS=seed=1)

# Tests that are not GoogleTest cases register themselves in a part.cmake of their folder.
file(GLOB_RECURSE parts CONFIGURE_DEPENDS part.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()

# No test may ask the real instance metadata, or find the cluster that this machine belongs to.
# support/cli.cpp does the same for the GoogleTest cases.
get_property(scripts DIRECTORY PROPERTY TESTS)
set_property(TEST ${scripts} APPEND PROPERTY ENVIRONMENT
  AWS_EC2_METADATA_DISABLED=true HADOOP_CONF_DIR=/nonexistent YARN_CONF_DIR=/nonexistent)
