#pragma once
#include <filesystem>
#include <optional>
#include <vector>

#include "morphvq/io/landmarks.hpp"

namespace morphvq {

/// A point of a curve and its two neighbours.
struct CurveSlider {
  int before = 0;
  int slide = 0;
  int after = 0;
};

/// The landmarks that slide, as positions among the labels. None is listed twice.
struct Semilandmarks {
  std::vector<CurveSlider> on_curves;
  Indices on_surface;

  [[nodiscard]] bool empty() const { return on_curves.empty() && on_surface.empty(); }
};

/// Those of a table `before,slide,after`, whose cells are labels or else numbers from 1. A row
/// without neighbours slides on the surface, as does any other point that is described as "Semi".
/// Throws InputError.
[[nodiscard]] Semilandmarks read_semilandmarks(const std::optional<std::filesystem::path>& table,
                                               const LandmarkCollection& landmarks);

}  // namespace morphvq
