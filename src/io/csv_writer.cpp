#include <fmt/core.h>

#include <cmath>
#include <iomanip>
#include <sstream>
#include <stdexcept>

#include "formula_guard.hpp"
#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/table.hpp"

namespace morphvq {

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
  const std::string cell = (looks_like_formula(value) ? "'" : "") + std::string(value);
  // Spreadsheets in many countries split at semicolons.
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) {
    content_ += cell;
  } else {
    std::ostringstream quoted;
    quoted << std::quoted(cell, '"', '"');
    content_ += quoted.str();
  }
  return *this;
}

template <class Number>
CsvWriter& CsvWriter::finite_number(Number value) {
  start_cell();
  if (!std::isfinite(value)) {
    throw std::domain_error(
        fmt::format("the result for the column {} is {}", header_[cells_in_row_ - 1], value));
  }
  fmt::format_to(std::back_inserter(content_), "{}", value);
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

}  // namespace morphvq
