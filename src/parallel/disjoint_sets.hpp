#pragma once
#include <numeric>

#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// Groups of shapes, each named after one member, which start as single shapes.
class DisjointSets {
 public:
  explicit DisjointSets(int shape_count) : leader_(shape_count) {
    std::iota(leader_.begin(), leader_.end(), 0);
  }

  /// False if they were in one group already.
  bool join(int first, int second) {
    const int a = find(first);
    const int b = find(second);
    leader_[a] = b;
    return a != b;
  }

  /// For each shape, its group.
  [[nodiscard]] Indices leaders() {
    for (int shape = 0; shape < std::ssize(leader_); ++shape) leader_[shape] = find(shape);
    return leader_;
  }

 private:
  int find(int shape) {
    while (leader_[shape] != shape) {
      leader_[shape] = leader_[leader_[shape]];
      shape = leader_[shape];
    }
    return shape;
  }

  Indices leader_;
};

}  // namespace morphvq
