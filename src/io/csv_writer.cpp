#include <fmt/compile.h>

#include <array>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <stdexcept>

#include "formula_guard.hpp"
#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/table.hpp"

namespace morphvq {
namespace {

std::string text_cell(std::string_view value) {
  std::string cell = (looks_like_formula(value) ? "'" : "") + std::string(value);
  // Spreadsheets in many countries split at semicolons.
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  std::ostringstream quoted;
  quoted << std::quoted(cell, '"', '"');
  return quoted.str();
}

void append_number(std::string& text, auto number) {
  std::array<char, 32> digits;
  text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number));
}

template <class Number>
std::string row_of_numbers(std::string_view name, std::span<const Number> numbers) {
  std::string row = text_cell(name);
  for (const Number number : numbers) {
    if (!std::isfinite(number)) {
      throw std::domain_error(fmt::format("a result for {} is {}", name, number));
    }
    row += ',';
    append_number(row, number);
  }
  row += '\n';
  return row;
}

}  // namespace

CsvWriter::CsvWriter(std::vector<std::string> header) : header_(std::move(header)) {
  for (const std::string& name : header_) text(name);
  end_row();
}

void CsvWriter::start_cell() {
  if (cells_in_row_ == header_.size()) throw std::logic_error("a row is longer than its header");
  if (cells_in_row_++ > 0) content_ += ',';
}

CsvWriter& CsvWriter::text(std::string_view value) {
  start_cell();
  content_ += text_cell(value);
  return *this;
}

template <class Number>
CsvWriter& CsvWriter::finite_number(Number value) {
  start_cell();
  if (!std::isfinite(value)) {
    throw std::domain_error(
        fmt::format("the result for the column {} is {}", header_[cells_in_row_ - 1], value));
  }
  append_number(content_, value);
  return *this;
}

CsvWriter& CsvWriter::number(double value) { return finite_number(value); }
CsvWriter& CsvWriter::number(float value) { return finite_number(value); }
CsvWriter& CsvWriter::number(int value) { return finite_number(value); }

void CsvWriter::end_row() {
  if (cells_in_row_ != header_.size()) throw std::logic_error("a row is shorter than its header");
  content_ += '\n';
  cells_in_row_ = 0;
}

void CsvWriter::save(const std::filesystem::path& file) const {
  if (cells_in_row_ != 0) throw std::logic_error("the last row has not been ended");
  write_text(file, content_);
}

std::string csv_row(std::string_view name, std::span<const float> numbers) {
  return row_of_numbers(name, numbers);
}

std::string csv_row(std::string_view name, std::span<const double> numbers) {
  return row_of_numbers(name, numbers);
}

}  // namespace morphvq
