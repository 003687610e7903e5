#pragma once
#include <string_view>

namespace morphvq {

/// assets/page.html with its styles and scripts inside it, before and after the place of the
/// results. The build makes them with embed_page.cmake.
extern const std::string_view page_before_results;
extern const std::string_view page_after_results;

}  // namespace morphvq
