#pragma once
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace morphvq {

struct TableRow {
  /// Where the row ends in its file, from 1.
  int line = 0;
  /// One for each column, without padding.
  std::vector<std::string> cells;
};

/// A user's table, freed of the habits of the program that saved it.
struct Table {
  std::filesystem::path file;
  char separator = ',';
  /// Lower case, and all different.
  std::vector<std::string> header;
  std::vector<TableRow> rows;

  /// The position of a column that the table has.
  [[nodiscard]] int column(std::string_view name) const;
  /// A column as finite numbers, with decimal points or decimal commas; nothing for a missing
  /// value. Throws InputError for any other text, and where a comma might group thousands.
  [[nodiscard]] std::vector<std::optional<double>> numbers(std::string_view name) const;
  /// Throws InputError, naming the file and the row's line.
  [[noreturn]] void fail(const TableRow& row, std::string_view problem) const;
};

/// Whether a cell is empty or says so, as NA, NaN and #N/A do.
[[nodiscard]] bool is_missing(std::string_view cell);

/// Reads UTF-8 or UTF-16 text separated by commas, semicolons or tabs. The header is the first row
/// that has all the `required` names (given in lower case); rows above it are a title. Throws
/// InputError.
[[nodiscard]] Table read_table(const std::filesystem::path& file,
                               const std::vector<std::string>& required);

/// Builds a CSV file row by row. Text that a spreadsheet would run as a formula gets a leading
/// apostrophe, which read_table() takes off again.
class CsvWriter {
 public:
  explicit CsvWriter(std::vector<std::string> header);

  CsvWriter& text(std::string_view value);
  /// The shortest form that reads back as the same value. Throws if the value is not finite.
  CsvWriter& number(double value);
  CsvWriter& number(float value);
  CsvWriter& number(int value);
  /// Throws unless the row is as long as the header.
  void end_row();

  [[nodiscard]] const std::string& content() const { return content_; }
  /// Atomic.
  void save(const std::filesystem::path& file) const;

 private:
  void start_cell();
  template <class Number>
  CsvWriter& finite_number(Number value);

  std::vector<std::string> header_;
  std::string content_;
  std::size_t cells_in_row_ = 0;
};

/// One whole row of a name and numbers, as CsvWriter would write it.
[[nodiscard]] std::string csv_row(std::string_view name, std::span<const float> numbers);
[[nodiscard]] std::string csv_row(std::string_view name, std::span<const double> numbers);

}  // namespace morphvq
