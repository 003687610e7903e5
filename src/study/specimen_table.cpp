#include "specimen_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "morphvq/base/error.hpp"
#include "morphvq/io/specimen_names.hpp"
#include "morphvq/io/text.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

std::string side_letter(const std::string& written) {
  const std::string word = as_header(written);
  if (word == "l" || word == "left") return "L";
  if (word == "r" || word == "right") return "R";
  return word == "?" || word == "unknown" ? "" : written;
}

template <class T>
std::vector<T> by_specimen(const std::vector<T>& by_row, const Indices& rows) {
  std::vector<T> values;
  for (const int row : rows) values.push_back(row < 0 ? T{} : by_row[row]);
  return values;
}

}  // namespace

SpecimenTable::SpecimenTable(const std::optional<std::filesystem::path>& file,
                             const std::vector<std::string>& names,
                             const std::vector<std::string>& excluded, Findings& findings)
    : rows_(names.size(), -1) {
  if (!file) return;
  groups_ = read_groups(*file);
  std::copy_if(groups_.table.header.begin(), groups_.table.header.end(),
               std::back_inserter(columns_),
               [&](const std::string& name) { return groups_.columns.contains(name); });

  std::vector<std::string> without_mesh;
  for (int row = 0; row < std::ssize(groups_.specimens); ++row) {
    const std::optional<int> specimen = specimen_of_row(names, excluded, groups_.specimens, row);
    if (!specimen) {
      const std::string& name = groups_.specimens[row];
      if (!find_specimen(excluded, name)) without_mesh.push_back(name);
      continue;
    }
    if (rows_[*specimen] >= 0) {
      throw InputError(fmt::format("{}: two rows name the specimen {}. Remove one.", file->string(),
                                   names[*specimen]));
    }
    rows_[*specimen] = row;
  }
  std::vector<std::string> without_row;
  for (std::size_t specimen = 0; specimen < names.size(); ++specimen) {
    if (rows_[specimen] < 0) without_row.push_back(names[specimen]);
  }
  if (without_row.size() == names.size()) {
    throw InputError(
        fmt::format("{}: no row names a specimen. The column specimen must hold the names of the "
                    "mesh files: {}.",
                    file->string(), some_names(names)));
  }
  if (!without_mesh.empty()) {
    findings.cautions.push_back(
        fmt::format("Rows of the groups table without a mesh are ignored ({}): {}.",
                    without_mesh.size(), some_names(without_mesh)));
  }
  if (!without_row.empty()) {
    findings.cautions.push_back(
        fmt::format("Meshes without a row in the groups table belong to no group ({}): {}.",
                    without_row.size(), some_names(without_row)));
  }
}

std::string SpecimenTable::find_column(std::string_view option, std::string_view written) const {
  std::string name = as_header(written);
  if (groups_.columns.contains(name)) return name;
  if (groups_.table.file.empty()) {
    throw InputError(fmt::format(
        "{} names the column \"{}\", but there is no table. Add --groups FILE.", option, written));
  }
  throw InputError(
      fmt::format("{}: {} has no column \"{}\". Besides specimen, it has: {}.", option,
                  groups_.table.file.string(), written,
                  columns_.empty() ? "none" : fmt::to_string(fmt::join(columns_, ", "))));
}

std::vector<std::string> SpecimenTable::values(const std::string& column) const {
  std::vector<std::string> values = by_specimen(groups_.columns.at(column), rows_);
  if (column == "side") std::transform(values.begin(), values.end(), values.begin(), side_letter);
  return values;
}

bool SpecimenTable::holds_numbers(const std::string& column) const {
  // With what separates thousands, so that "1 200" is refused as a number, not taken for a label.
  constexpr std::string_view in_numbers = "0123456789.,+-−eE '\u00A0\u202F";
  int balance = 0;
  for (const std::string& value : groups_.columns.at(column)) {
    if (value.empty()) continue;
    const bool is_number = value.find_first_not_of(in_numbers) == std::string::npos &&
                           value.find_first_of("0123456789.+-−") == 0 &&
                           value.find_first_of("0123456789") != std::string::npos;
    balance += is_number ? 1 : -1;
  }
  return balance > 0;
}

std::vector<std::optional<double>> SpecimenTable::numbers(const std::string& column) const {
  return by_specimen(groups_.table.numbers(column), rows_);
}

std::vector<std::string> SpecimenTable::accepted_values(std::string_view option,
                                                        const std::string& column,
                                                        std::string_view list) const {
  const std::vector<std::string> all = values(column);
  std::set<std::string> present(all.begin(), all.end());
  present.erase("");
  // A value may itself hold a comma.
  if (present.contains(std::string(list))) return {std::string(list)};
  std::vector<std::string> accepted;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    std::string wanted(without_padding(list.substr(start, end - start)));
    start = end + 1;
    if (column == "side") wanted = side_letter(wanted);
    const bool is_exact = present.contains(wanted);
    const std::size_t before = accepted.size();
    std::copy_if(present.begin(), present.end(), std::back_inserter(accepted),
                 [&](const std::string& value) {
                   return is_exact ? value == wanted : as_header(value) == as_header(wanted);
                 });
    if (accepted.size() == before) {
      throw InputError(fmt::format("{}: no specimen's {} is \"{}\". Its values are {}.", option,
                                   column, wanted, some_names({present.begin(), present.end()})));
    }
  }
  return accepted;
}

Indices SpecimenTable::select(std::string_view option,
                              const std::vector<std::string>& conditions) const {
  Indices selected = first_indices(std::ssize(rows_));
  for (const std::string& condition : conditions) {
    const std::size_t equals = condition.find('=');
    if (equals == std::string::npos) {
      throw InputError(fmt::format("{} {}: write COLUMN=VALUE, or COLUMN=VALUE,VALUE for several.",
                                   option, condition));
    }
    const std::string column = find_column(option, condition.substr(0, equals));
    const std::vector<std::string> accepted =
        accepted_values(option, column, condition.substr(equals + 1));
    const std::vector<std::string> own = values(column);
    std::erase_if(selected, [&](int specimen) {
      return std::find(accepted.begin(), accepted.end(), own[specimen]) == accepted.end();
    });
  }
  return selected;
}

}  // namespace morphvq
