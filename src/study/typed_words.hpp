#pragma once
#include <algorithm>
#include <string>
#include <string_view>

namespace morphvq {

[[nodiscard]] inline std::string_view without_padding(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// As the header of a table is kept: without padding, and with ASCII letters in lower case.
[[nodiscard]] inline std::string folded(std::string_view text) {
  std::string word(without_padding(text));
  for (char& c : word) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return word;
}

}  // namespace morphvq
