#include "morphvq/study/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "morphvq/io/piecewise_file.hpp"
#include "morphvq/io/table.hpp"

namespace morphvq {
namespace {

void write_cells(const std::filesystem::path& folder, const ResultTable& table) {
  CsvWriter writer(table.columns);
  for (const std::vector<Cell>& row : table.rows) {
    for (const Cell& cell : row) {
      if (const double* number = std::get_if<double>(&cell)) {
        writer.number(static_cast<float>(*number));
      } else {
        const std::string* text = std::get_if<std::string>(&cell);
        writer.text(text != nullptr ? *text : "");
      }
    }
    writer.end_row();
  }
  writer.save(folder / table.file);
}

}  // namespace

void write_scores(const std::filesystem::path& folder, const ScoreTable& table,
                  const Communicator& comm) {
  const Matrix& scores = table.scores;
  std::string header = "specimen";
  for (Index c = 1; c <= scores.cols(); ++c) header += fmt::format(",PC{}", c);
  write_in_pieces(comm, folder / table.file, header + '\n', static_cast<int>(table.names.size()),
                  [&](int shape) {
                    return csv_row(
                        table.names[shape],
                        std::span(scores.row(shape / comm.size()).data(), scores.cols()));
                  });
}

void write_tables(const std::filesystem::path& folder, const Findings& findings) {
  for (const ResultTable& table : findings.tables) write_cells(folder, table);
  for (const ScoreTable& table : findings.score_tables) write_scores(folder, table);
}

}  // namespace morphvq
