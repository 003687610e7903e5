#include "morphvq/io/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "delimited_text.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

using Cells = std::vector<std::string>;

bool lists(const Cells& cells, std::string_view name) {
  return std::any_of(cells.begin(), cells.end(),
                     [&](const std::string& cell) { return same_letters(cell, name); });
}

std::ptrdiff_t filled_count(const Cells& cells) {
  return std::ssize(cells) - std::count(cells.begin(), cells.end(), "");
}

struct HeaderGuess {
  char separator = ',';
  TableRow row;
  Cells lacking;
};

/// The row, under any separator, that lacks the fewest required names and then has the most cells.
/// The latter keeps a title that merely mentions a name from being taken.
HeaderGuess guess_header(std::string_view text, const Cells& required) {
  constexpr std::size_t searched_bytes = 1U << 16U;
  const auto merit = [](const HeaderGuess& guess) {
    return std::pair(-std::ssize(guess.lacking), filled_count(guess.row.cells));
  };
  HeaderGuess best{',', {}, required};
  for (const char separator : {',', ';', '\t'}) {
    for (TableRow& row : split_text(text.substr(0, searched_bytes), separator).rows) {
      HeaderGuess guess{separator, std::move(row), required};
      std::erase_if(guess.lacking, [&](const auto& name) { return lists(guess.row.cells, name); });
      if (merit(guess) > merit(best)) best = std::move(guess);
    }
  }
  return best;
}

/// R's write.table() begins each row with its number, and gives that column no header cell.
/// Between commas only R's quotes tell this from a comma within a value.
bool has_headless_row_numbers(const std::vector<TableRow>& rows, const HeaderGuess& header,
                              std::string_view text) {
  if (header.separator == ',' && !text.starts_with('"')) return false;
  std::set<std::string_view> numbers;
  bool fills_last_cell = false;
  for (const auto& [line, cells] : rows) {
    if (cells.size() != header.row.cells.size() + 1) return false;
    if (!std::all_of(cells[0].begin(), cells[0].end(), is_digit)) return false;
    numbers.insert(cells[0]);
    fills_last_cell = fills_last_cell || !cells.back().empty();
  }
  return fills_last_cell && numbers.size() == rows.size();
}

/// Names the table's columns, and returns where each is in the file. Those without a name are row
/// numbers or margins.
std::vector<std::size_t> take_header(const TableRow& row, Table& table) {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const std::string& name = row.cells[i];
    if (name.empty()) continue;
    if (lists(table.header, name)) {
      table.fail(row, fmt::format("two columns are named {}. Rename one.", excerpt(name)));
    }
    table.header.push_back(lower_case(name));
    positions.push_back(i);
  }
  return positions;
}

void take_row(const TableRow& row, const std::vector<std::size_t>& positions, const Cells& required,
              Table& table) {
  for (std::size_t i = positions.back() + 1; i < row.cells.size(); ++i) {
    if (row.cells[i].empty()) continue;
    table.fail(row, fmt::format("{} lies beyond the last named column. Name its column, or put "
                                "quotes around any value that holds the separator.",
                                excerpt(row.cells[i])));
  }
  TableRow taken{row.line, Cells(positions.size())};
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const std::string& name = table.header[i];
    if (positions[i] < row.cells.size()) {
      taken.cells[i] = row.cells[positions[i]];
    } else if (lists(required, name)) {
      table.fail(row, fmt::format("the row that begins with {} ends before the column {}. "
                                  "Complete or remove it.",
                                  excerpt(row.cells[0]), name));
    }
    if (lists(required, name) && line_count(taken.cells[i]) > 1) {
      table.fail(row, fmt::format("{} runs over several lines. Look for a stray quote.",
                                  excerpt(taken.cells[i])));
    }
  }
  if (filled_count(taken.cells) > 0) table.rows.push_back(std::move(taken));
}

}  // namespace

bool is_missing(std::string_view cell) {
  constexpr std::array spellings{"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "?"};
  return std::find(spellings.begin(), spellings.end(), cell) != spellings.end();
}

int Table::column(std::string_view name) const {
  const auto found = std::find(header.begin(), header.end(), name);
  if (found == header.end()) throw std::logic_error(fmt::format("there is no column {}", name));
  return static_cast<int>(found - header.begin());
}

void Table::fail(const TableRow& row, std::string_view problem) const {
  throw InputError(fmt::format("{}, line {}: {}", file.string(), row.line, problem));
}

Table read_table(const std::filesystem::path& file, const std::vector<std::string>& required) {
  return parse_table(file, read_unicode(file), required);
}

Table parse_table(const std::filesystem::path& file, std::string_view text,
                  const std::vector<std::string>& required) {
  HeaderGuess header = guess_header(text, required);
  if (!header.lacking.empty()) {
    throw InputError(fmt::format(
        "{}: found no column named {}. The table needs a header row with the names {}, and commas, "
        "semicolons or tabs between its cells.",
        file.string(), fmt::join(header.lacking, " or "), fmt::join(required, ", ")));
  }
  Table table{file, header.separator, {}, {}};
  auto [rows, unclosed_quote] = split_text(text, header.separator);
  if (unclosed_quote) table.fail({*unclosed_quote, {}}, "a quote is never closed. Close it.");
  // Tables that were joined end to end repeat their header.
  std::erase_if(rows, [&](const TableRow& row) {
    const bool is_comment = row.cells[0].starts_with('#') && filled_count(row.cells) == 1;
    return row.line <= header.row.line || row.cells == header.row.cells || is_comment;
  });
  if (has_headless_row_numbers(rows, header, text)) {
    header.row.cells.emplace(header.row.cells.begin());
  }
  const std::vector<std::size_t> positions = take_header(header.row, table);
  constexpr std::size_t max_cells = 100'000'000;
  if (rows.size() * positions.size() > max_cells) {
    table.fail(header.row,
               fmt::format("{} rows of {} columns are over the limit of {} cells. Split the table.",
                           rows.size(), positions.size(), max_cells));
  }
  for (const TableRow& row : rows) take_row(row, positions, required, table);
  if (table.rows.empty()) table.fail(header.row, "no rows follow the header. Add them.");
  return table;
}

}  // namespace morphvq
