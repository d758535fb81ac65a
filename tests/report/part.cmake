# Debian's own Python, which is the one that sees python3-selenium.
find_program(TEZLENS_SYSTEM_PYTHON python3 HINTS /usr/bin)
if(NOT TEZLENS_SYSTEM_PYTHON)
  set(TEZLENS_SYSTEM_PYTHON python3)
endif()
add_test(NAME ReportPage.InChromium
  COMMAND ${TEZLENS_SYSTEM_PYTHON} ${CMAKE_CURRENT_LIST_DIR}/page_test.py $<TARGET_FILE:tezlens>)
set_tests_properties(ReportPage.InChromium PROPERTIES LABELS external SKIP_RETURN_CODE 77 TIMEOUT 900)
