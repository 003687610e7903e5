find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)  # For Base64.
find_package(ZLIB REQUIRED)
target_link_libraries(morphvq_report PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto ZLIB::ZLIB)

# The report's page is compiled into the program, with three.js from the system's package.
find_file(MORPHVQ_THREE_JS three.min.js PATHS /usr/share/javascript/three REQUIRED
          DOC "three.js r111, which the report embeds")
file(GLOB page_assets CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/assets/*)
set(embed_page ${CMAKE_CURRENT_LIST_DIR}/embed_page.cmake)
set(page_source ${PROJECT_BINARY_DIR}/report_page.cpp)
add_custom_command(
  OUTPUT ${page_source}
  COMMAND ${CMAKE_COMMAND} -DTHREE_JS=${MORPHVQ_THREE_JS} -DOUTPUT=${page_source} -P ${embed_page}
  DEPENDS ${embed_page} ${page_assets} ${MORPHVQ_THREE_JS}
  VERBATIM)
target_sources(morphvq_report PRIVATE ${page_source})
