foreach(name IN ITEMS samples scenario diagnose critical_path end_to_end)
  add_test(NAME lab.${name} COMMAND python3 -B -m lab.${name}_test -v)
  set_tests_properties(lab.${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77 ENVIRONMENT
    "TEZLENS=$<TARGET_FILE:tezlens>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests;PYTHONDONTWRITEBYTECODE=1")
endforeach()
set_tests_properties(lab.end_to_end PROPERTIES LABELS external RUN_SERIAL ON)
