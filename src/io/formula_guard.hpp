#pragma once
#include <string_view>

namespace morphvq {

/// Whether a spreadsheet would run the text, or would once its leading apostrophes are gone.
/// Counting the latter in lets a reader take off exactly the apostrophe that a writer put on.
[[nodiscard]] inline bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' \t\r\n");
  return first != std::string_view::npos && text.find_first_of("=+-@") == first;
}

}  // namespace morphvq
