# The report's page is compiled into the program, with three.js from the system's package.
file(GLOB page_assets CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/assets/*)
set(embed_page ${CMAKE_CURRENT_LIST_DIR}/embed_page.cmake)
set(page_source ${PROJECT_BINARY_DIR}/report_page.cpp)
add_custom_command(
  OUTPUT ${page_source}
  COMMAND ${CMAKE_COMMAND} -DTHREE_JS=${MORPHVQ_THREE_JS} -DOUTPUT=${page_source} -P ${embed_page}
  DEPENDS ${embed_page} ${page_assets} ${MORPHVQ_THREE_JS}
  VERBATIM)
target_sources(morphvq_report PRIVATE ${page_source})
