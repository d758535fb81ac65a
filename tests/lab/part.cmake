add_test(NAME lab.end_to_end COMMAND python3 -B -m lab.end_to_end_test -v)
set_tests_properties(lab.end_to_end PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77 LABELS external
  RUN_SERIAL ON ENVIRONMENT
  "TEZLENS=$<TARGET_FILE:tezlens>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests;PYTHONDONTWRITEBYTECODE=1")
