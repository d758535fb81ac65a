foreach(name IN ITEMS durability exports follow unread)
  add_test(NAME ingest.${name} COMMAND python3 -B ${CMAKE_CURRENT_LIST_DIR}/${name}_test.py -v)
  set_tests_properties(ingest.${name} PROPERTIES TIMEOUT 1800 ENVIRONMENT
    "TEZLENS=$<TARGET_FILE:tezlens>")
endforeach()
