#pragma once
#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <string_view>

namespace morphvq {

inline constexpr std::string_view utf8_byte_order_mark = "\xEF\xBB\xBF";

/// Of ASCII letters only, so that no result depends on the locale.
[[nodiscard]] constexpr char lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

[[nodiscard]] inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = lower_case(c);
  return lower;
}

[[nodiscard]] inline std::string_view without_padding(std::string_view text) {
  // The last three are the no-break space, the zero-width space and a stray byte order mark.
  constexpr std::array<std::string_view, 7> blanks{
      " ", "\t", "\r", "\n", "\xC2\xA0", "\xE2\x80\x8B", utf8_byte_order_mark};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : blanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

/// As the header of a table is kept.
[[nodiscard]] inline std::string as_header(std::string_view text) {
  return lower_case(without_padding(text));
}

[[nodiscard]] inline bool same_letters(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower_case(x) == lower_case(y); });
}

[[nodiscard]] inline std::string lower_case_extension(const std::filesystem::path& file) {
  return lower_case(file.extension().string());
}

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_letter(char c) {
  return lower_case(c) >= 'a' && lower_case(c) <= 'z';
}

/// How many lines the text touches, whether they end in LF, CRLF or CR.
[[nodiscard]] inline std::ptrdiff_t line_count(std::string_view text) {
  return 1 + std::max(std::count(text.begin(), text.end(), '\n'),
                      std::count(text.begin(), text.end(), '\r'));
}

/// A piece of a file in quotes, short and printable enough for a message.
[[nodiscard]] inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown(text.substr(0, longest));
  for (char& c : shown) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7F') c = '?';
  }
  return '"' + shown + (text.size() > longest ? "...\"" : "\"");
}

}  // namespace morphvq
