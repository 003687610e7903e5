#pragma once

namespace morphvq::kernels::cpu {

/// The one-to-one match of two sets of `count` points with the least sum of squared distances, by
/// Jonker and Volgenant's shortest augmenting paths. Its steps are too serial for a GPU.
struct Assignment {
  int count = 0;
  const float* first = nullptr;   ///< (count, 3)
  const float* second = nullptr;  ///< (count, 3)
  /// (count), in and out: the duals of `second`. Any start gives the optimum; zeros do from cold,
  /// and those of a similar problem get there sooner.
  float* prices = nullptr;
  int* match = nullptr;  ///< (count): the point of `second` for each of `first`.
};

/// On the calling thread.
void assign(const Assignment& problem);

}  // namespace morphvq::kernels::cpu
