#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace morphvq {

/// Reads the words and numbers of a mesh file. Lines may end in LF, CRLF or CR, and a backslash
/// joins one to the next. Words and numbers never leave the line. Throws MeshFault.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text);

  /// Moves to the next word, past empty lines and comments; false at the end of the text.
  bool next_word();
  /// Whether the line has no more words before its end or a comment, which begins with #.
  bool at_line_end();
  void skip_line();
  /// No more than rest() has.
  void skip_characters(std::size_t count) { next_ += count; }

  /// The rest of the line, comment and all. Moves to the next.
  std::string_view line();
  /// Empty at the end of the line.
  std::string_view word();
  /// Not necessarily finite.
  double number();
  /// Within ±2^32. The rest of the word from a slash on is dropped, as OBJ's corners need.
  std::int64_t integer();

  [[nodiscard]] std::string_view rest() const { return {next_, end_}; }
  /// Throws, naming the line.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  [[nodiscard]] bool ends_word(const char* place) const;
  void start_number();
  [[noreturn]] void fail_expecting(std::string_view expected);

  const char* begin_;
  const char* next_;
  const char* end_;
};

}  // namespace morphvq
