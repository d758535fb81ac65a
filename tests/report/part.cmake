# Debian's own Python, which is the one that sees python3-selenium.
find_program(TEZLENS_SYSTEM_PYTHON python3 HINTS /usr/bin)
if(NOT TEZLENS_SYSTEM_PYTHON)
  set(TEZLENS_SYSTEM_PYTHON python3)
endif()
foreach(part IN ITEMS page reader)
  add_test(NAME report.${part}
    COMMAND ${TEZLENS_SYSTEM_PYTHON} -B ${CMAKE_CURRENT_LIST_DIR}/${part}_test.py $<TARGET_FILE:tezlens>)
  set_tests_properties(report.${part} PROPERTIES LABELS external SKIP_RETURN_CODE 77 TIMEOUT 900)
endforeach()
