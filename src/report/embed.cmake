# Joins page.html, page.css and SCRIPTS into one page, and writes it to OUTPUT as C++: the part
# before @data@ and the part after it.
cmake_minimum_required(VERSION 3.20)

file(READ ${FOLDER}/page.html page)
file(READ ${FOLDER}/page.css style)
set(script "const VERSION = '${VERSION}';")
foreach(path IN LISTS SCRIPTS)
  file(READ ${path} text)
  string(APPEND script "\n${text}")
endforeach()

string(REPLACE "@data@" [[)page";
const std::string_view kPageAfterData = R"page(]] page "${page}")
string(REPLACE "@style@" "${style}" page "${page}")
string(REPLACE "@script@" "${script}" page "${page}")
file(WRITE ${OUTPUT} "#include \"src/report/page.h\"

namespace tezlens {
const std::string_view kPageBeforeData = R\"page(${page})page\";
}
")
