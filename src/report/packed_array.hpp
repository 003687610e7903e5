#pragma once
#include <string>

#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// A matrix as the page stores it, which assets/results.js unpacks. Values are rounded to multiples
/// of `step`. Column by column, each multiple's difference from the one above is written as a
/// zigzag varint; those bytes are deflated, and then Base64. Smooth columns take under a byte a
/// value.
struct PackedArray {
  int rows = 0;
  int columns = 0;
  double step = 1;
  std::string text;

  static void fields(auto& self, auto&& visit) {
    visit("rows", self.rows);
    visit("columns", self.columns);
    visit("step", self.step);
    visit("text", self.text);
  }
};

/// Throws std::domain_error for a value that is not finite, or is over 2²⁹ steps.
[[nodiscard]] PackedArray pack_array(const MatrixD& values, double step);

/// With the step that puts the largest magnitude at `levels` steps.
[[nodiscard]] PackedArray pack_in_levels(const MatrixD& values, int levels);

}  // namespace morphvq
