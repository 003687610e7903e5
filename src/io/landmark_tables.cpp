// Tables with a row for each point, or for each specimen, with or without a header.
#include <fmt/core.h>

#include <array>
#include <map>
#include <set>

#include "delimited_text.hpp"
#include "landmark_formats.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

using AxisNames = std::array<std::string, 3>;

std::vector<std::optional<Point>> table_points(const Table& table, const AxisNames& axes) {
  const auto xs = table.numbers(axes[0]);
  const auto ys = table.numbers(axes[1]);
  const auto zs = table.numbers(axes[2]);
  std::vector<std::optional<Point>> points(table.rows.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (xs[i] && ys[i] && zs[i]) points[i] = Point(*xs[i], *ys[i], *zs[i]);
  }
  return points;
}

/// Tabulated Slicer files keep their labels, such as skull_1-7, and then only the order counts.
void unkey_generated_labels(PointLists& lists) {
  if (!std::all_of(lists.begin(), lists.end(), has_generated_labels)) return;
  std::set<std::string_view> prefixes;
  for (const PointList& list : lists) prefixes.insert(label_prefix(list.points[0].label));
  for (PointList& list : lists) list.is_keyed = list.is_keyed && prefixes.size() == 1;
}

/// A table with a row for each point. Without a column of specimens, it is one specimen's.
class LongTable {
 public:
  LongTable(const LandmarkText& source, const AxisNames& axes)
      : source_(source),
        table_(parse_table(source.file(), source.text(), {axes.begin(), axes.end()})),
        points_(table_points(table_, axes)),
        label_(column_among({"landmark", "label", "lm", "point"})),
        specimen_(column_among({"specimen", "sample", "file"})) {
    // Beside a column of labels these name the specimen, unless each row has its own.
    if (const auto vague = column_among({"id", "name", "individual"}); vague && !specimen_) {
      if (has_repeats(*vague)) {
        specimen_ = vague;
      } else if (!label_) {
        label_ = vague;
      }
    }
  }

  [[nodiscard]] PointLists lists() const {
    const std::optional<int> defined = column_among({"defined"});
    const std::optional<int> description = column_among({"description"});
    PointLists lists;
    std::map<std::string, std::size_t> positions;
    std::set<std::pair<std::size_t, std::string>> seen;
    for (std::size_t i = 0; i < table_.rows.size(); ++i) {
      const TableRow& row = table_.rows[i];
      const auto cell = [&](std::optional<int> column) { return column ? row.cells[*column] : ""; };
      const auto [entry, is_new] = positions.try_emplace(cell(specimen_), lists.size());
      if (is_new) lists.push_back(start_list(row));
      PointList& list = lists[entry->second];
      if (list.is_keyed && cell(label_).empty()) {
        table_.fail(row, "the landmark has no name. Give it on every row.");
      }
      if (list.is_keyed && !seen.emplace(entry->second, cell(label_)).second) {
        table_.fail(row, fmt::format("{} already has a landmark {}. Remove or rename one of them.",
                                     excerpt(entry->first), excerpt(cell(label_))));
      }
      list.points.push_back({cell(label_), cell(defined) == "0" ? std::nullopt : points_[i],
                             cell(description) == "Semi"});
    }
    unkey_generated_labels(lists);
    return lists;
  }

 private:
  [[nodiscard]] std::optional<int> column_among(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (std::count(table_.header.begin(), table_.header.end(), name) > 0) {
        return table_.column(name);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_repeats(int column) const {
    std::set<std::string_view> values;
    for (const TableRow& row : table_.rows) values.insert(row.cells[column]);
    return values.size() < table_.rows.size() && !values.begin()->empty();
  }

  [[nodiscard]] PointList start_list(const TableRow& row) const {
    if (!specimen_) return {};
    if (row.cells[*specimen_].empty()) {
      table_.fail(row, "the specimen has no name. Give it on every row.");
    }
    return {.names = {row.cells[*specimen_]},
            .origin = source_.place(row.line),
            .is_keyed = label_.has_value()};
  }

  const LandmarkText& source_;
  Table table_;
  std::vector<std::optional<Point>> points_;
  std::optional<int> label_;
  std::optional<int> specimen_;
};

/// Slicer's tables name their coordinate system in their columns. A lacking z is left for the
/// table's reader to report.
std::optional<AxisNames> named_axes(const TableRow& row) {
  const auto lists = [&](std::initializer_list<const char*> names) {
    return std::all_of(names.begin(), names.end(), [&](const char* name) {
      return std::any_of(row.cells.begin(), row.cells.end(),
                         [&](const std::string& cell) { return same_letters(cell, name); });
    });
  };
  if (lists({"x", "y"})) return AxisNames{"x", "y", "z"};
  if (lists({"l", "p", "s"})) return AxisNames{"l", "p", "s"};
  if (lists({"r", "a", "s"})) return AxisNames{"r", "a", "s"};
  return std::nullopt;
}

/// The columns of one landmark in a table with a row for each specimen.
struct WideColumns {
  std::string label;
  std::array<std::size_t, 3> positions{};
};

/// Triples of names that differ only in an x, y or z at one end, such as x1, X.1, 1.X or nasion_x.
std::vector<WideColumns> wide_columns(const TableRow& header) {
  constexpr std::string_view joiners = " ._";
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < header.cells.size(); ++i) positions[lower_case(header.cells[i])] = i;
  std::vector<WideColumns> found;
  for (std::size_t i = 0; i < header.cells.size(); ++i) {
    const std::string& name = header.cells[i];
    if (name.size() < 2) continue;
    for (const std::size_t end : {name.size() - 1, std::size_t{0}}) {
      const auto sibling = [&](char axis) {
        return positions.find(lower_case(name).replace(end, 1, 1, axis));
      };
      const auto none = positions.end();
      if (lower_case(name[end]) != 'x' || sibling('y') == none || sibling('z') == none) continue;
      std::string label = std::string(name).erase(end, 1);
      label.erase(0, label.find_first_not_of(joiners));
      label.erase(label.find_last_not_of(joiners) + 1);
      found.push_back({label, {i, sibling('y')->second, sibling('z')->second}});
      break;
    }
  }
  return found;
}

std::vector<TableRow> rows_with_cells(std::string_view text, char separator) {
  std::vector<TableRow> rows = split_text(text, separator).rows;
  for (TableRow& row : rows) {
    if (separator == ' ') std::erase(row.cells, "");
  }
  std::erase_if(rows, [](const TableRow& row) {
    return row.cells[0].starts_with('#') && row.cells.size() < 3;
  });
  return rows;
}

/// Rows whose columns are known by their position, from 1.
class UnnamedTable {
 public:
  /// Takes the rows from `first_line` on, which must have `width` cells and empty margins.
  UnnamedTable(const LandmarkText& source, char separator, int first_line, std::size_t width)
      : source_(source), table_{source.file(), separator, {}, {}} {
    for (std::size_t i = 1; i <= width; ++i) table_.header.push_back(std::to_string(i));
    for (TableRow& row : rows_with_cells(source.text(), separator)) {
      if (row.line < first_line) continue;
      while (row.cells.size() > width && row.cells.back().empty()) row.cells.pop_back();
      if (row.cells.size() != width) {
        table_.fail(row, fmt::format("the row has {} cells, and the first has {}. Write NA for "
                                     "what is missing.",
                                     row.cells.size(), width));
      }
      table_.rows.push_back(std::move(row));
    }
  }

  [[nodiscard]] PointLists row_per_specimen(const std::vector<WideColumns>& landmarks,
                                            std::optional<std::size_t> name_column) const {
    PointLists lists;
    for (const TableRow& row : table_.rows) {
      PointList& list = lists.emplace_back();
      list.origin = source_.place(row.line);
      if (name_column && !row.cells[*name_column].empty()) list.names = {row.cells[*name_column]};
    }
    for (const WideColumns& landmark : landmarks) {
      const auto points = points_at(landmark.positions);
      for (std::size_t i = 0; i < lists.size(); ++i) {
        lists[i].points.push_back({landmark.label, points[i]});
      }
    }
    return lists;
  }

  /// x, y and z, perhaps after a label.
  [[nodiscard]] PointList row_per_point() const {
    const std::size_t x = table_.header.size() - 3;
    const auto points = points_at({x, x + 1, x + 2});
    PointList list;
    for (std::size_t i = 0; i < points.size(); ++i) {
      list.points.push_back({x == 0 ? "" : table_.rows[i].cells[0], points[i]});
    }
    return list;
  }

 private:
  [[nodiscard]] std::vector<std::optional<Point>> points_at(
      const std::array<std::size_t, 3>& positions) const {
    const std::vector<std::string>& names = table_.header;
    return table_points(table_, {names[positions[0]], names[positions[1]], names[positions[2]]});
  }

  const LandmarkText& source_;
  Table table_;
};

std::size_t filled_width(const TableRow& row) {
  const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
  return row.cells.rend() - std::find_if(row.cells.rbegin(), row.cells.rend(), is_filled);
}

/// Names are in the column `specimen`, or else in the first that has a heading, or else in R's
/// column of row names.
std::optional<std::size_t> wide_name_column(const TableRow& header, std::size_t first_coordinate) {
  const std::vector<std::string>& cells = header.cells;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (same_letters(cells[i], "specimen")) return i;
  }
  for (std::size_t i = 0; i < first_coordinate; ++i) {
    if (!cells[i].empty() || i + 1 == first_coordinate) return i;
  }
  return std::nullopt;
}

std::optional<PointLists> parse_with_header(const LandmarkText& source, char separator,
                                            const std::vector<TableRow>& opening) {
  for (const TableRow& row : opening) {
    if (const std::optional<AxisNames> axes = named_axes(row); axes && separator != ' ') {
      PointLists lists = LongTable(source, *axes).lists();
      for (PointList& list : lists) {
        if (axes->front() == "r") list.turn_from_ras();
      }
      return lists;
    }
    if (const std::vector<WideColumns> columns = wide_columns(row); !columns.empty()) {
      return UnnamedTable(source, separator, row.line + 1, filled_width(row))
          .row_per_specimen(columns, wide_name_column(row, columns[0].positions[0]));
    }
  }
  return std::nullopt;
}

bool looks_like_coordinates(const TableRow& row) {
  const auto is_value = [](const std::string& cell) {
    return finite_decimal(cell) || (is_missing(cell) && !cell.empty());
  };
  return filled_width(row) >= 3 && std::count_if(row.cells.begin(), row.cells.end(), is_value) >= 2;
}

/// Headings such as V1, V2, V3 only count the columns. Any others belong to another kind of table.
bool heads_other_data(const TableRow& row, std::size_t width) {
  if (filled_width(row) + 1 < width) return false;
  const std::string& last = row.cells[filled_width(row) - 1];
  return !same_letters(last, "z") && !same_letters(label_prefix(last), "v");
}

std::optional<PointLists> parse_without_header(const LandmarkText& source, char separator,
                                               const std::vector<TableRow>& opening) {
  const auto first = std::find_if(opening.begin(), opening.end(), looks_like_coordinates);
  if (first == opening.end()) return std::nullopt;
  const std::size_t width = filled_width(*first);
  if (width % 3 == 2 || (first != opening.begin() && heads_other_data(first[-1], width))) {
    return std::nullopt;
  }
  const UnnamedTable table(source, separator, first->line, width);
  if (width <= 4) return PointLists{table.row_per_point()};
  std::vector<WideColumns> columns;
  for (std::size_t x = width % 3; x < width; x += 3) columns.push_back({"", {x, x + 1, x + 2}});
  return table.row_per_specimen(columns, width % 3 == 1 ? std::optional(0UL) : std::nullopt);
}

}  // namespace

PointLists parse_landmark_table(const LandmarkText& source) {
  constexpr std::size_t searched_bytes = 1U << 14U;
  const std::string_view text = source.text();
  const std::string_view opening = text.substr(0, text.find_first_of("\r\n", searched_bytes));
  // Beside semicolons or tabs, commas are decimal.
  for (const auto parse : {parse_with_header, parse_without_header}) {
    for (const char separator : {';', '\t', ',', ' '}) {
      if (auto lists = parse(source, separator, rows_with_cells(opening, separator))) return *lists;
    }
  }
  throw NotLandmarks(source.file());
}

}  // namespace morphvq
