foreach(name IN ITEMS s3_logs s3_layouts s3_replies aws_providers hdfs yarn glue
    kerberos real_s3_logs real_kerberos moto)
  add_test(NAME remote.${name} COMMAND python3 -B ${CMAKE_CURRENT_LIST_DIR}/${name}_test.py -v)
  set_tests_properties(remote.${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77 ENVIRONMENT
    "TEZLENS=$<TARGET_FILE:tezlens>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests:${PROJECT_SOURCE_DIR}/tests/servers:${PROJECT_SOURCE_DIR}/tests/src/ingest;PYTHONDONTWRITEBYTECODE=1")
endforeach()
set_tests_properties(remote.real_s3_logs remote.real_kerberos remote.moto
  PROPERTIES LABELS external)
