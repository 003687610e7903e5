#pragma once
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "morphvq/base/matrix.hpp"
#include "morphvq/io/specimen_names.hpp"
#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

/// Empty, text or a finite number.
using Cell = std::variant<std::monostate, std::string, double>;

/// A table of results, which becomes both a CSV file and a table of the report.
struct ResultTable {
  std::string file;     ///< Relative to the output folder, such as "statistics/anova.csv".
  std::string title;    ///< Empty for a table that the report leaves out.
  std::string caption;  ///< How to read it.
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

/// `specimen,PC1,PC2,…`, too bulky for cells or for the report.
struct ScoreTable {
  std::string file;
  std::vector<std::string> names;
  Matrix scores;
};

/// All that the statistics have to say. Sentences are plain text, and may hold the user's names.
struct Findings {
  std::vector<std::string> headlines;  ///< What was found.
  std::vector<std::string> cautions;   ///< What needs a look, or was left out and why.
  std::vector<std::string> methods;    ///< For the methods paragraph.
  std::vector<std::string> citations;  ///< The works that `methods` name.
  std::vector<ResultTable> tables;
  std::vector<ScoreTable> score_tables;
};

/// The table has all names, and the scores of this rank's shapes. Collective.
void write_scores(const std::filesystem::path& folder, const ScoreTable& table,
                  const Communicator& comm = Communicator::self());

/// Numbers keep single precision, which is more than any statistic here can claim.
void write_tables(const std::filesystem::path& folder, const Findings& findings);

}  // namespace morphvq
