add_test(NAME spark.ingest_job COMMAND python3 -B ${CMAKE_CURRENT_LIST_DIR}/ingest_job_test.py -v)
set_tests_properties(spark.ingest_job PROPERTIES TIMEOUT 1500 SKIP_RETURN_CODE 77 LABELS external
  ENVIRONMENT "TEZLENS=$<TARGET_FILE:tezlens>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/servers;PYTHONDONTWRITEBYTECODE=1")
