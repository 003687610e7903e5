#include "morphvq/io/landmarks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "morphvq/base/error.hpp"
#include "morphvq/io/table.hpp"
#include "text.hpp"

namespace morphvq {
namespace {

std::vector<std::string> landmark_columns() { return {"specimen", "landmark", "x", "y", "z"}; }

void refuse_other_landmark_formats(const std::filesystem::path& file) {
  constexpr std::array extensions{".fcsv", ".json", ".tps", ".pts",           ".nts",
                                  ".dta",  ".pp",   ".am",  ".landmarkascii", ".particles"};
  const auto* found = std::find(extensions.begin(), extensions.end(), lower_case_extension(file));
  if (found == extensions.end()) return;
  throw InputError(fmt::format(
      "{}: this landmark format cannot be read. Give a CSV table with the columns specimen, "
      "landmark, x, y and z.",
      file.string()));
}

/// Numbers names in the order of their first appearance.
struct NameOrder {
  std::vector<std::string> names;
  std::map<std::string, int> numbers;

  int number_of(const std::string& name) {
    const auto [entry, is_new] = numbers.try_emplace(name, static_cast<int>(names.size()));
    if (is_new) names.push_back(name);
    return entry->second;
  }
};

class LandmarkCollector {
 public:
  void add(const Table& table) {
    const int specimen_column = table.column("specimen");
    const int label_column = table.column("landmark");
    const auto xs = table.numbers("x");
    const auto ys = table.numbers("y");
    const auto zs = table.numbers("z");
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      const TableRow& row = table.rows[i];
      const std::string& specimen = row.cells[specimen_column];
      const std::string& label = row.cells[label_column];
      if (specimen.empty() || label.empty()) {
        table.fail(row, "the specimen or the landmark has no name. Give both on every row.");
      }
      std::optional<Point> point;
      if (xs[i] && ys[i] && zs[i]) point = Point(*xs[i], *ys[i], *zs[i]);
      if (!points_[specimens_.number_of(specimen)]
               .emplace(labels_.number_of(label), point)
               .second) {
        table.fail(row, fmt::format("{} already has a landmark {}. Remove or rename one of them.",
                                    excerpt(specimen), excerpt(label)));
      }
    }
  }

  [[nodiscard]] std::vector<LandmarkSet> sets() const {
    std::vector<LandmarkSet> sets;
    for (const auto& [specimen, by_label] : points_) {
      LandmarkSet set{specimens_.names[specimen], {}, Points(std::ssize(by_label), 3)};
      for (const auto& [label, point] : by_label) {
        if (!point) continue;
        set.points.row(std::ssize(set.labels)) = *point;
        set.labels.push_back(labels_.names[label]);
      }
      set.points.conservativeResize(std::ssize(set.labels), 3);
      if (!set.labels.empty()) sets.push_back(std::move(set));
    }
    return sets;
  }

 private:
  NameOrder specimens_;
  NameOrder labels_;
  /// By specimen and label. Missing points are kept, so that their repetition is noticed too.
  std::map<int, std::map<int, std::optional<Point>>> points_;
};

}  // namespace

std::vector<LandmarkSet> read_landmarks(const std::vector<std::filesystem::path>& files) {
  LandmarkCollector collector;
  for (const std::filesystem::path& file : files) {
    refuse_other_landmark_formats(file);
    collector.add(read_table(file, landmark_columns()));
  }
  return collector.sets();
}

void write_landmarks(const std::filesystem::path& file, const std::vector<LandmarkSet>& sets) {
  CsvWriter csv(landmark_columns());
  for (const LandmarkSet& set : sets) {
    for (Index i = 0; i < set.points.rows(); ++i) {
      csv.text(set.specimen).text(set.labels.at(i));
      csv.number(set.points(i, 0)).number(set.points(i, 1)).number(set.points(i, 2)).end_row();
    }
  }
  csv.save(file);
}

}  // namespace morphvq
