#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace morphvq {

/// A variable, or the interaction of several.
struct ModelTerm {
  std::vector<std::string> variables;
  /// Written after a slash: its levels are the replicates of the terms that it lies in.
  bool is_nested = false;

  /// "genus:species"
  [[nodiscard]] std::string name() const;
  /// Whether it has all the variables of the other.
  [[nodiscard]] bool contains(const ModelTerm& other) const;
};

struct Formula {
  std::vector<ModelTerm> terms;
  std::vector<std::string> factors;  ///< The variables written as factor(NAME).
};

/// Reads the right side of a formula as R does: a + b, a:b, a*b, a/b and brackets. Names come back
/// in lower case, and terms as written but with interactions of fewer variables first. Throws
/// InputError.
[[nodiscard]] Formula parse_formula(std::string_view text);

}  // namespace morphvq
