#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "delimited_text.hpp"
#include "morphvq/io/table.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

/// With a plain minus sign, and no plus sign.
std::string with_plain_sign(std::string cell) {
  constexpr std::string_view unicode_minus = "\xE2\x88\x92";
  if (cell.starts_with(unicode_minus)) cell.replace(0, unicode_minus.size(), 1, '-');
  if (cell.starts_with('+')) cell.erase(0, 1);
  return cell;
}

/// For a number with a comma: true of 1,234 but not of 0,234 or 1,23 or 1234,567.
bool could_group_thousands(const std::string& cell) {
  const std::string_view digits = std::string_view(cell).substr(cell.find_first_of("0123456789,"));
  const std::size_t comma = digits.find(',');
  return comma >= 1 && comma <= 3 && digits[0] != '0' && digits.size() == comma + 4 &&
         is_digit(digits[comma + 2]);
}

/// Refuses a column whose commas are not clearly decimal.
void check_decimal_commas(const Table& table, int column) {
  const TableRow* with_comma = nullptr;
  const TableRow* with_point = nullptr;
  bool is_decimal = table.separator == ';';  // The reason that a spreadsheet uses semicolons.
  for (const TableRow& row : table.rows) {
    const std::string& cell = row.cells[column];
    if (with_point == nullptr && cell.find('.') != std::string::npos) with_point = &row;
    if (cell.find(',') == std::string::npos) continue;
    if (with_comma == nullptr) with_comma = &row;
    is_decimal = is_decimal || !could_group_thousands(cell);
  }
  if (with_comma == nullptr) return;
  const std::string value = excerpt(with_comma->cells[column]);
  const std::string_view remedy = "Write decimal points, and no thousands separators.";
  if (with_point != nullptr) {
    table.fail(*with_comma,
               fmt::format("{} has a comma, but {} on line {} has a point. {}", value,
                           excerpt(with_point->cells[column]), with_point->line, remedy));
  }
  if (!is_decimal) {
    table.fail(*with_comma,
               fmt::format("the comma in {} could mark decimals or thousands. {}", value, remedy));
  }
}

}  // namespace

std::optional<double> finite_decimal(const std::string& cell) {
  std::string text = with_plain_sign(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  const char* end = text.data() + text.size();
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::vector<std::optional<double>> Table::numbers(std::string_view name) const {
  const int position = column(name);
  std::vector<std::optional<double>> values;
  for (const TableRow& row : rows) {
    const std::string& cell = row.cells[position];
    values.push_back(finite_decimal(cell));
    if (values.back() || is_missing(cell)) continue;
    fail(row, fmt::format("{} in the column {} is not a number. Write it like -1234.5, without "
                          "units or thousands separators, or write NA.",
                          excerpt(cell), name));
  }
  check_decimal_commas(*this, position);
  return values;
}

}  // namespace morphvq
