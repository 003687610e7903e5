#include "delimited_text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <array>
#include <functional>

#include "formula_guard.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

/// Walks through RFC 4180 text. A quote matters only at the start of a cell, and closes it only
/// before a separator or a line's end, so that 5" and "the "old" one" are read as they were meant.
class CellScanner {
 public:
  CellScanner(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  [[nodiscard]] bool is_done() const { return rest_.empty(); }
  [[nodiscard]] int line() const { return line_; }

  /// Nothing if its quote never closes.
  std::optional<std::string> take_cell() {
    skip_blanks();
    if (skip('"')) return take_quoted_cell();
    const std::string_view start = rest_;
    while (!is_at_cell_end()) rest_.remove_prefix(1);
    return std::string(start.substr(0, start.size() - rest_.size()));
  }

  bool skip_separator() { return skip(separator_); }

  bool skip_line_end() {
    const bool had_return = skip('\r');
    if (!skip('\n') && !had_return) return false;
    ++line_;
    return true;
  }

 private:
  bool skip(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void skip_blanks() {
    while (!is_at_cell_end() && (rest_[0] == ' ' || rest_[0] == '\t')) rest_.remove_prefix(1);
  }

  [[nodiscard]] bool is_at_cell_end() const {
    return rest_.empty() || rest_[0] == separator_ || rest_[0] == '\r' || rest_[0] == '\n';
  }

  std::optional<std::string> take_quoted_cell() {
    std::string cell;
    while (!rest_.empty()) {
      const std::string_view before = rest_;
      if (!skip('"')) {
        if (!skip_line_end()) rest_.remove_prefix(1);
      } else if (skip('"')) {
        cell += '"';
        continue;
      } else if (skip_blanks(); is_at_cell_end()) {
        return cell;
      }
      cell += before.substr(0, before.size() - rest_.size());
    }
    return std::nullopt;
  }

  std::string_view rest_;
  char separator_;
  int line_ = 1;
};

std::string_view cell_content(std::string_view cell) {
  cell = without_padding(cell);
  if (cell.starts_with('\'') && looks_like_formula(cell)) cell.remove_prefix(1);
  return cell;
}

}  // namespace

std::string read_unicode(const std::filesystem::path& file) {
  constexpr int max_gibibytes = 1;
  std::string bytes = read_bytes(file, max_gibibytes);
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", is_utf16 ? "UTF-16" : "UTF-8");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);

  const std::size_t end = std::min(text.find('\0'), text.size());
  if (unread > 0 || end < text.size()) {
    const std::string_view good(text.data(), end);
    throw InputError(fmt::format(
        "{}, line {}: not UTF-8 text. In a spreadsheet, save the table as \"CSV UTF-8\".",
        file.string(), line_count(good)));
  }
  if (text.starts_with(utf8_byte_order_mark)) text.erase(0, utf8_byte_order_mark.size());
  return text;
}

SplitText split_text(std::string_view text, char separator) {
  SplitText split;
  for (CellScanner scanner(text, separator); !scanner.is_done(); scanner.skip_line_end()) {
    const int first_line = scanner.line();
    std::vector<std::string> cells;
    do {
      const std::optional<std::string> cell = scanner.take_cell();
      if (!cell) return {std::move(split.rows), first_line};
      cells.emplace_back(cell_content(*cell));
    } while (scanner.skip_separator());
    if (std::all_of(cells.begin(), cells.end(), std::mem_fn(&std::string::empty))) continue;
    split.rows.push_back({scanner.line(), std::move(cells)});
  }
  return split;
}

}  // namespace morphvq
