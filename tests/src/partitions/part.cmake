foreach(name IN ITEMS aws_profile saved_listing mock_s3 mock_metastore mock_recovery
    real_s3 real_metastore real_hive)
  add_test(NAME partitions.${name} COMMAND python3 -B ${CMAKE_CURRENT_LIST_DIR}/${name}_test.py -v)
  set_tests_properties(partitions.${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77 ENVIRONMENT
    "TEZLENS=$<TARGET_FILE:tezlens>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/servers;PYTHONDONTWRITEBYTECODE=1")
endforeach()
set_tests_properties(partitions.real_s3 partitions.real_metastore partitions.real_hive
  PROPERTIES LABELS external)
