#include "morphvq/io/semilandmarks.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "morphvq/io/table.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

class SliderTable {
 public:
  SliderTable(const std::filesystem::path& file, const std::vector<std::string>& labels)
      : table_(read_table(file, {"slide"})) {
    for (int i = 0; i < std::ssize(labels); ++i) positions_[labels[i]] = i;
    for (int i = 0; i < std::ssize(labels); ++i) positions_.try_emplace(std::to_string(i + 1), i);
  }

  /// Adds the points that slide to `listed`.
  [[nodiscard]] Semilandmarks read(std::set<int>& listed) const {
    Semilandmarks found;
    for (const TableRow& row : table_.rows) {
      const std::optional<int> before = landmark(row, "before");
      const std::optional<int> slide = landmark(row, "slide");
      const std::optional<int> after = landmark(row, "after");
      if (!slide || before.has_value() != after.has_value() ||
          (before && std::set{*before, *slide, *after}.size() < 3)) {
        table_.fail(row,
                    "give three different landmarks for a point of a curve, or only the one that "
                    "slides for a point of the surface.");
      }
      if (!listed.insert(*slide).second) {
        table_.fail(row, "this landmark slides on an earlier line too. Remove one of the lines.");
      }
      if (before) {
        found.on_curves.push_back({*before, *slide, *after});
      } else {
        found.on_surface.push_back(*slide);
      }
    }
    return found;
  }

 private:
  [[nodiscard]] std::optional<int> landmark(const TableRow& row, std::string_view column) const {
    if (std::count(table_.header.begin(), table_.header.end(), column) == 0) return std::nullopt;
    const std::string& cell = row.cells[table_.column(column)];
    if (const auto found = positions_.find(cell); found != positions_.end()) return found->second;
    if (is_missing(cell)) return std::nullopt;
    table_.fail(row, fmt::format("there is no landmark {}. Give its label, or its number from 1.",
                                 excerpt(cell)));
  }

  Table table_;
  std::map<std::string, int> positions_;
};

}  // namespace

Semilandmarks read_semilandmarks(const std::optional<std::filesystem::path>& table,
                                 const LandmarkCollection& landmarks) {
  std::set<int> listed;
  Semilandmarks found =
      table ? SliderTable(*table, landmarks.labels).read(listed) : Semilandmarks{};
  for (const int label : landmarks.semilandmarks) {
    if (!listed.contains(label)) found.on_surface.push_back(label);
  }
  return found;
}

}  // namespace morphvq
