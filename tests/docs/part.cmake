add_test(NAME docs.manual COMMAND python3 -B ${CMAKE_CURRENT_LIST_DIR}/manual_test.py -v)
set_tests_properties(docs.manual PROPERTIES TIMEOUT 900 ENVIRONMENT
  "TEZLENS=$<TARGET_FILE:tezlens>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/servers")
