#include <fmt/core.h>

#include <map>
#include <numeric>
#include <set>

#include "landmark_formats.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

bool is_numbered(const ListedPoint& point) {
  return !point.label.empty() && is_digit(point.label.back());
}

std::set<std::string_view> label_prefixes(const PointList& list) {
  std::set<std::string_view> prefixes;
  for (const ListedPoint& point : list.points) prefixes.insert(label_prefix(point.label));
  return prefixes;
}

/// Whether its labels tell its points apart, and were not just made up by a program.
bool has_telling_labels(const PointList& list) {
  if (list.is_keyed) return true;
  std::set<std::string_view> labels{""};
  for (const ListedPoint& point : list.points) {
    if (!labels.insert(point.label).second) return false;
  }
  return !has_generated_labels(list);
}

/// A file whose points are land1, land2, … has the same ones as a file of 1, 2, … or LM1, LM2, ….
bool is_numbered_otherwise(const PointList& list, const std::set<std::string_view>& usual) {
  const std::set<std::string_view> prefixes = label_prefixes(list);
  return !list.is_keyed && std::all_of(list.points.begin(), list.points.end(), is_numbered) &&
         !std::includes(usual.begin(), usual.end(), prefixes.begin(), prefixes.end());
}

/// Numbers labels in the order of their first appearance.
struct LabelOrder {
  std::vector<std::string> labels;
  std::map<std::string, int> numbers;

  Indices add(const PointList& list) {
    Indices positions;
    for (const ListedPoint& point : list.points) {
      const auto [entry, is_new] = numbers.try_emplace(point.label, std::ssize(labels));
      if (is_new) labels.push_back(point.label);
      positions.push_back(entry->second);
    }
    return positions;
  }

  /// Where the labels 1, 2, … are, if those are all of them.
  [[nodiscard]] std::optional<Indices> counting_positions() const {
    Indices positions;
    for (std::size_t number = 1; number <= labels.size(); ++number) {
      const auto found = numbers.find(std::to_string(number));
      if (found == numbers.end()) return std::nullopt;
      positions.push_back(found->second);
    }
    return positions;
  }
};

/// Gives every point a position among the collection's labels.
class LabelMatcher {
 public:
  explicit LabelMatcher(const PointLists& lists) : lists_(lists), positions_(lists.size()) {
    std::vector<bool> is_telling(lists.size());
    for (std::size_t i = 0; i < lists.size(); ++i) {
      is_telling[i] = has_telling_labels(lists[i]);
      const auto merit = [&](std::size_t j) {
        return std::tuple(static_cast<bool>(is_telling[j]), lists[j].is_keyed,
                          lists[j].points.size());
      };
      if (merit(i) > merit(model_)) model_ = i;
    }
    if (is_telling[model_]) {
      match_by_label(is_telling);
    } else {
      for (std::size_t i = 1; i <= lists[model_].points.size(); ++i) {
        order_.labels.push_back(std::to_string(i));
      }
    }
    match_by_order();
  }

  [[nodiscard]] const std::vector<std::string>& labels() const { return order_.labels; }
  [[nodiscard]] const Indices& positions(std::size_t list) const { return positions_[list]; }

 private:
  void match_by_label(const std::vector<bool>& is_telling) {
    const PointList& model = lists_[model_];
    const std::set<std::string_view> usual = label_prefixes(model);
    order_.add(model);
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      if (lists_[i].is_keyed) positions_[i] = order_.add(lists_[i]);
    }
    const std::size_t known = order_.labels.size();
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      const PointList& list = lists_[i];
      if (list.is_keyed || !is_telling[i] || is_numbered_otherwise(list, usual)) continue;
      positions_[i] = order_.add(list);
      if (order_.labels.size() == known) continue;
      throw InputError(fmt::format(
          "{}: the landmark {} is not in {}. Spell the labels alike, or list it in both and mark "
          "it as missing.",
          list.origin, excerpt(order_.labels[known]), model.origin));
    }
  }

  void match_by_order() {
    Indices in_order(order_.labels.size());
    std::iota(in_order.begin(), in_order.end(), 0);
    const std::optional<Indices> counted = order_.counting_positions();
    const auto shuffled = std::find_if(positions_.begin(), positions_.end(), [](const Indices& p) {
      return !std::is_sorted(p.begin(), p.end());
    });
    const std::string other_order =
        counted || shuffled == positions_.end() ? "" : lists_[shuffled - positions_.begin()].origin;
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      if (!positions_[i].empty()) continue;
      const PointList& list = lists_[i];
      if (list.points.size() != in_order.size()) {
        throw InputError(fmt::format(
            "{} lists {} points, but {} has {} landmarks. Without labels that agree, points "
            "correspond by their order: list them all, and mark those that are missing.",
            list.origin, list.points.size(), lists_[model_].origin, in_order.size()));
      }
      if (!other_order.empty()) {
        throw InputError(fmt::format(
            "{} has no labels to go by, and {} and {} list theirs in different orders. Label its "
            "points, or put all in one order.",
            list.origin, lists_[model_].origin, other_order));
      }
      positions_[i] = counted.value_or(in_order);
    }
  }

  const PointLists& lists_;
  std::size_t model_ = 0;  // The list whose labels and order the others follow.
  LabelOrder order_;
  std::vector<Indices> positions_;
};

/// One specimen's points from all its lists, by their position among the labels.
struct MergedList {
  const PointList* first = nullptr;
  std::map<int, const ListedPoint*> points{};

  void add(const PointList& list, const Indices& positions) {
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const bool may_join = &list == first || (list.is_keyed && first->is_keyed);
      if (may_join && points.emplace(positions[i], &list.points[i]).second) continue;
      const std::string what =
          may_join ? "a landmark " + excerpt(list.points[i].label) : "landmarks";
      throw InputError(fmt::format("{}: {} already has {}, in {}. Leave out one of them.",
                                   list.origin, excerpt(list.names[0]), what, first->origin));
    }
  }

  [[nodiscard]] GivenLandmarks placed() const {
    GivenLandmarks given{
        first->names, first->origin, {}, Points(points.size(), 3), first->millimetres_per_unit};
    for (const auto& [label, point] : points) {
      if (!point->position) continue;
      given.points.row(std::ssize(given.labels)) = *point->position;
      given.labels.push_back(label);
    }
    given.points.conservativeResize(std::ssize(given.labels), 3);
    return given;
  }
};

}  // namespace

std::string_view label_prefix(std::string_view label) {
  return label.substr(0, label.find_last_not_of("0123456789") + 1);
}

bool has_generated_labels(const PointList& list) {
  const std::set<std::string_view> prefixes = label_prefixes(list);
  return prefixes.size() == 1 && prefixes.begin()->ends_with('-') &&
         std::all_of(list.points.begin(), list.points.end(), is_numbered);
}

LandmarkCollection match_labels(const PointLists& lists) {
  if (lists.empty()) return {};
  const LabelMatcher matcher(lists);
  std::vector<MergedList> merged;
  std::map<std::vector<std::string>, std::size_t> by_names;
  std::set<int> semilandmarks;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const Indices& positions = matcher.positions(i);
    const auto [entry, is_new] = by_names.try_emplace(lists[i].names, merged.size());
    if (is_new) merged.push_back({&lists[i]});
    merged[entry->second].add(lists[i], positions);
    for (std::size_t point = 0; point < positions.size(); ++point) {
      if (lists[i].points[point].is_semilandmark) semilandmarks.insert(positions[point]);
    }
  }
  LandmarkCollection collection;
  collection.labels = matcher.labels();
  collection.semilandmarks.assign(semilandmarks.begin(), semilandmarks.end());
  for (const MergedList& list : merged) collection.specimens.push_back(list.placed());
  return collection;
}

}  // namespace morphvq
