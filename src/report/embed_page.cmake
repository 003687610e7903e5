# Puts the styles and scripts that assets/page.html names inside it, and writes it as C++.
#
#   cmake -DTHREE_JS=three.min.js -DOUTPUT=page.cpp -P embed_page.cmake
set(assets ${CMAKE_CURRENT_LIST_DIR}/assets)
file(READ ${assets}/page.html page)

function(inline tag file element)
  file(READ ${file} content)
  if(content MATCHES "</${element}|<!--")
    message(FATAL_ERROR "${file} has text that would end its <${element}> element")
  endif()
  string(REPLACE "${tag}" "<${element}>\n${content}</${element}>" page "${page}")
  set(page "${page}" PARENT_SCOPE)
endfunction()

file(GLOB styles RELATIVE ${assets} ${assets}/*.css)
foreach(name IN LISTS styles)
  inline("<link rel=\"stylesheet\" href=\"${name}\">" ${assets}/${name} style)
endforeach()
file(GLOB scripts RELATIVE ${assets} ${assets}/*.js)
foreach(name IN LISTS scripts)
  inline("<script src=\"${name}\"></script>" ${assets}/${name} script)
endforeach()
inline("<script src=\"three.min.js\"></script>" ${THREE_JS} script)

string(REPLACE "@RESULTS@" ")page\"sv;\nconst std::string_view page_after_results = R\"page("
       page "${page}")
file(WRITE ${OUTPUT} "#include \"src/report/page.hpp\"
namespace morphvq {
using namespace std::string_view_literals;
const std::string_view page_before_results = R\"page(${page})page\"sv;
}  // namespace morphvq
")
