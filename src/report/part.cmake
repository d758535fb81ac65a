# Builds the page's HTML, style and script into the program, as the constants of src/report/page.h.
set(report_folder ${PROJECT_SOURCE_DIR}/src/report)
# In the order they run: a file may use at load time only what stands before it.
set(report_scripts format dom citation address position lists chart graph tasks swimlane fleet findings
  overview review about vertex answer trial records history compare dag main)
list(TRANSFORM report_scripts REPLACE ".+" "${report_folder}/script/\\0.js")
set(report_source ${PROJECT_BINARY_DIR}/generated/report_page.cpp)

add_custom_command(OUTPUT ${report_source}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${report_folder} "-DSCRIPTS=${report_scripts}"
    -DVERSION=${PROJECT_VERSION} -DOUTPUT=${report_source} -P ${report_folder}/embed.cmake
  DEPENDS ${report_folder}/embed.cmake ${report_folder}/page.html ${report_folder}/page.css
    ${report_scripts}
  VERBATIM)
target_sources(tezlens_commands PRIVATE ${report_source})
