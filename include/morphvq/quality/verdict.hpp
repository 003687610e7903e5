#pragma once
#include <string>
#include <vector>

#include "morphvq/quality/misfit.hpp"

namespace morphvq {

struct Verdict {
  /// 1 for the median specimen, and 2 at the limit of what is ordinary in its collection.
  double misfit = 1;
  std::string fault;     ///< Why it is beyond that limit; empty if it is not.
  bool partial = false;  ///< It is better fitted as a fragment.
};

/// Judges each misfit by the others. A measure is out of line when it exceeds the median by a fixed
/// factor, which protects uniform collections, and on top of that by several times the collection's
/// own spread, which protects varied and small ones. Up to a quarter may be strays.
[[nodiscard]] std::vector<Verdict> judge_misfits(const std::vector<Misfit>& misfits);

}  // namespace morphvq
