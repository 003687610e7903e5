#include "morphvq/io/groups.hpp"

#include <fmt/format.h>

#include "folded_text.hpp"
#include "morphvq/io/table.hpp"
#include "morphvq/io/text.hpp"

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

/// In AA, Aa and aaBb the letter case is the meaning.
bool is_genotype(std::string_view folded) {
  for (; folded.size() >= 2 && folded[0] == folded[1]; folded.remove_prefix(2)) {
    if (!is_letter(folded[0])) return false;
  }
  return folded.empty();
}

/// Folded, and with one plain space for each run of blanks, which a spreadsheet shows alike.
std::string label_key(const std::string& label) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  const std::string folded = folded_text(label);
  std::string key;
  for (std::string_view rest = folded; !rest.empty();) {
    const bool is_no_break = rest.starts_with(no_break_space);
    const char next = is_no_break || rest[0] == '\t' ? ' ' : rest[0];
    rest.remove_prefix(is_no_break ? no_break_space.size() : 1);
    if (next != ' ' || !key.ends_with(' ')) key += next;
  }
  return key;
}

/// Gives labels that differ only in letter case or blanks their commonest spelling.
void unify_spellings(std::vector<std::string>& labels) {
  std::map<std::string, std::map<std::string, int>> spellings;
  for (const std::string& label : labels) ++spellings[label_key(label)][label];
  for (std::string& label : labels) {
    const std::string key = label_key(label);
    if (is_genotype(key)) continue;
    const auto& counts = spellings[key];
    label = std::max_element(counts.begin(), counts.end(), [](const auto& a, const auto& b) {
              return a.second < b.second;
            })->first;
  }
}

std::vector<std::string> text_column(const Table& table, std::string_view name) {
  const int column = table.column(name);
  std::vector<std::string> values;
  values.reserve(table.rows.size());
  for (const TableRow& row : table.rows) {
    values.push_back(is_missing(row.cells[column]) ? "" : row.cells[column]);
  }
  unify_spellings(values);
  return values;
}

}  // namespace

Groups read_groups(const std::filesystem::path& file) {
  Table table = read_table(file, {"specimen"});
  // A row of units has no name, and stands right under the header.
  if (table.rows.size() > 1 && table.rows[0].cells[table.column("specimen")].empty()) {
    table.rows.erase(table.rows.begin());
  }
  Groups groups{specimen_column(table), {}, table};
  for (const std::string& name : table.header) {
    if (name == "specimen") continue;
    groups.columns[name] = name == "scale" ? scale_column(table) : text_column(table, name);
  }
  return groups;
}

}  // namespace morphvq
