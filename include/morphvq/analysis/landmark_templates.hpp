#pragma once
#include <string>
#include <vector>

#include "morphvq/analysis/landmark_transfer.hpp"

namespace morphvq {

/// The templates that passed every check.
struct Templates {
  std::vector<PlacedLandmarks> placed;
  std::vector<EmbeddedLandmarks> embedded;  ///< One for each of `placed`.
  std::vector<std::string> cautions;        ///< What was left out or may mislead.
};

/// Leaves out a template that the others contradict. Throws SharedInputError for one that is not
/// in the analysis or lies off its mesh, and where it is unclear which is wrong. Collective.
[[nodiscard]] Templates check_templates(const Communicator& comm, kernels::Device& device,
                                        const Store& analysis, const LandmarkCollection& given);

/// Their embedded landmarks after add_relief(), except those of guided specimens.
[[nodiscard]] std::vector<EmbeddedLandmarks> with_patches(const Store& analysis,
                                                          const Templates& templates);

/// Carries them to every specimen of the analysis. A template keeps the points that it was given,
/// with an uncertainty of zero. Collective.
[[nodiscard]] std::vector<CarriedLandmarks> carry_to_all(const Communicator& comm,
                                                         kernels::Device& device,
                                                         const Store& analysis,
                                                         const Templates& templates);

/// Up to `count` specimens that would serve best as templates, the best first: medoids of the dense
/// scores of those that are not flagged.
[[nodiscard]] Indices suggest_templates(const Store& analysis, int count);

/// Rising.
[[nodiscard]] Indices flagged_specimens(const Store& analysis);

}  // namespace morphvq
