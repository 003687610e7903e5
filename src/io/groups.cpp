#include "morphvq/io/groups.hpp"

#include <fmt/format.h>

#include "morphvq/io/table.hpp"
#include "text.hpp"

namespace morphvq {
namespace {

std::vector<std::string> specimen_column(const Table& table) {
  const int column = table.column("specimen");
  std::vector<std::string> specimens;
  std::map<std::string_view, int> first_lines;
  for (const TableRow& row : table.rows) {
    const std::string& name = row.cells[column];
    if (name.empty()) table.fail(row, "the specimen has no name. Name it, or remove the row.");
    if (const auto [first, is_new] = first_lines.emplace(name, row.line); !is_new) {
      table.fail(row, fmt::format("{} is also on line {}. Keep one row for each specimen.",
                                  excerpt(name), first->second));
    }
    specimens.push_back(name);
  }
  return specimens;
}

std::vector<std::string> scale_column(const Table& table) {
  std::vector<std::string> values;
  for (const std::optional<double>& scale : table.numbers("scale")) {
    if (scale && *scale <= 0) {
      table.fail(
          table.rows[values.size()],
          fmt::format("the scale is {}. Give the millimetres per file unit, or NA.", *scale));
    }
    values.push_back(scale ? fmt::to_string(*scale) : "");
  }
  return values;
}

std::vector<std::string> text_column(const Table& table, std::string_view name) {
  const int column = table.column(name);
  std::vector<std::string> values;
  for (const TableRow& row : table.rows) {
    values.push_back(is_missing(row.cells[column]) ? "" : row.cells[column]);
  }
  return values;
}

}  // namespace

Groups read_groups(const std::filesystem::path& file) {
  const Table table = read_table(file, {"specimen"});
  Groups groups{specimen_column(table), {}, table};
  for (const std::string& name : table.header) {
    if (name == "specimen") continue;
    groups.columns[name] = name == "scale" ? scale_column(table) : text_column(table, name);
  }
  return groups;
}

}  // namespace morphvq
