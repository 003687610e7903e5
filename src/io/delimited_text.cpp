#include "delimited_text.hpp"

#include <csv.h>
#include <fmt/core.h>
#include <iconv.h>

#include <array>
#include <memory>

#include "formula_guard.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "text.hpp"

namespace morphvq {
namespace {

std::string_view without_padding(std::string_view cell) {
  // The last three are the no-break space, the zero-width space and a stray byte order mark.
  constexpr std::array<std::string_view, 7> blanks{
      " ", "\t", "\r", "\n", "\xC2\xA0", "\xE2\x80\x8B", utf8_byte_order_mark};
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    for (const std::string_view blank : blanks) {
      if (cell.starts_with(blank)) cell.remove_prefix(blank.size());
      if (cell.ends_with(blank)) cell.remove_suffix(blank.size());
    }
  }
  return cell;
}

/// What libcsv's callbacks fill.
struct RowCollector {
  SplitText split;
  TableRow row{1, {}};
  int last_ended_line = 0;

  static void add_cell(void* characters, std::size_t length, void* collector) {
    std::string_view cell = without_padding({static_cast<const char*>(characters), length});
    if (cell.starts_with('\'') && looks_like_formula(cell)) cell.remove_prefix(1);
    static_cast<RowCollector*>(collector)->row.cells.emplace_back(cell);
  }

  static void end_row(int /*terminator*/, void* collector) {
    auto& [split, row, last_ended_line] = *static_cast<RowCollector*>(collector);
    const auto has_content = [](const std::string& cell) { return !cell.empty(); };
    if (std::any_of(row.cells.begin(), row.cells.end(), has_content)) split.rows.push_back(row);
    row.cells.clear();
    last_ended_line = row.line;
  }
};

std::size_t first_line_length(std::string_view text) {
  const std::size_t end = text.find_first_of("\r\n");
  if (end == std::string_view::npos) return text.size();
  return end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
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
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  RowCollector collector;
  // Line by line, as libcsv does not count them.
  while (!text.empty()) {
    const std::size_t length = first_line_length(text);
    const std::size_t parsed = csv_parse(&parser, text.data(), length, RowCollector::add_cell,
                                         RowCollector::end_row, &collector);
    if (parsed != length) throw std::bad_alloc();
    text.remove_prefix(length);
    if (!text.empty()) ++collector.row.line;
  }
  // Strict only now: a quote inside a cell is harmless, but one left open has swallowed rows.
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  if (csv_fini(&parser, RowCollector::add_cell, RowCollector::end_row, &collector) != 0) {
    collector.split.unclosed_quote = collector.last_ended_line + 1;
  }
  return std::move(collector.split);
}

}  // namespace morphvq
