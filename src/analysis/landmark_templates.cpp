#include "morphvq/analysis/landmark_templates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "morphvq/analysis/landmark_disputes.hpp"
#include "morphvq/io/specimen_names.hpp"
#include "morphvq/latent/frozen_panel.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

std::vector<std::string> analysed_names(const Store& analysis) {
  return analysis.read<InputRecord>("input").names;
}

/// Throws unless every dispute has a clear loser, and some template is left.
void refuse_open_disputes(const std::vector<LandmarkDispute>& disputes,
                          const std::vector<PlacedLandmarks>& sets,
                          const std::vector<std::string>& names,
                          const std::vector<std::string>& labels) {
  std::vector<std::string> open;
  for (const LandmarkDispute& dispute : disputes) {
    if (dispute.is_outvoted && disputes.size() < sets.size()) continue;
    open.push_back(
        fmt::format("{}: {}", names[sets[dispute.set].specimen], dispute.describe(labels)));
  }
  if (open.empty()) return;
  throw SharedInputError(fmt::format(
      "the templates contradict each other, and there is no telling which is wrong. Compared with "
      "the rest:\n  {}\n  Correct the one that is wrong, or add a template to settle it.",
      fmt::join(open, "\n  ")));
}

bool is_flagged(const Store& analysis, int specimen) {
  return analysis.read<bool>(specimen_path(specimen, "summary/flagged"));
}

void add_cautions(const Store& analysis, const std::vector<std::string>& names,
                  const LandmarkCollection& given, Templates& templates) {
  std::vector<std::string> flagged;
  std::vector<std::string> unplaced = given.labels;
  for (const PlacedLandmarks& set : templates.placed) {
    if (is_flagged(analysis, set.specimen)) flagged.push_back(names[set.specimen]);
    for (const int label : set.labels) std::erase(unplaced, given.labels[label]);
  }
  const auto caution = [&](std::string_view sentence, const std::vector<std::string>& subjects) {
    if (subjects.empty()) return;
    templates.cautions.push_back(fmt::format("{}: {}.", sentence, some_names(subjects)));
  };
  caution("These files hold no landmarks", given.passed_over);
  caution("No template has these landmarks, so they are left out", unplaced);
  caution("These templates are flagged in the run's specimens.csv, and may mislead", flagged);
}

void keep_given_points(const PlacedLandmarks& given, CarriedLandmarks& carried) {
  const Indices rows = shared_rows(carried.labels, given.labels).first;
  carried.points(rows, Eigen::all) = given.points;
  carried.uncertainties(rows).setZero();
}

}  // namespace

Templates check_templates(const Communicator& comm, kernels::Device& device, const Store& analysis,
                          const LandmarkCollection& given) {
  const std::vector<std::string> names = analysed_names(analysis);
  Placement placement = place_landmarks(comm, given, names, stored_meshes(analysis));
  if (!placement.strangers.empty()) {
    throw SharedInputError(
        fmt::format("these templates are not specimens of this run, or were excluded from it: {}. "
                    "Name them as in specimens.csv, or leave them out. A file that holds one "
                    "specimen is named after it.",
                    fmt::join(placement.strangers, ", ")));
  }
  Templates templates{placement.sets, embed_landmarks(comm, analysis, placement.sets), {}};
  auto disputes = find_disputes(comm, device, analysis, templates.embedded);
  // Without anchors the maps can be too rough to hold sound templates together.
  const auto blames_maps = [&](const LandmarkDispute& dispute) {
    return dispute.swaps.empty() && !dispute.is_outvoted && !analysis.has("limit_shape/panel");
  };
  if (std::erase_if(disputes, blames_maps) > 0) {
    templates.cautions.emplace_back(
        "The templates disagree, but this run's maps are not anchored and may be the cause. Check "
        "the result, or use the default preset.");
  }
  refuse_open_disputes(disputes, placement.sets, names, given.labels);
  for (const LandmarkDispute& dispute : disputes) {
    const int specimen = placement.sets[dispute.set].specimen;
    templates.cautions.push_back(fmt::format(
        "The template {} is left out: {}. All landmarks in the result come from the others.",
        names[specimen], dispute.describe(given.labels)));
    const auto is_disputed = [&](const auto& set) { return set.specimen == specimen; };
    std::erase_if(templates.placed, is_disputed);
    std::erase_if(templates.embedded, is_disputed);
  }
  add_cautions(analysis, names, given, templates);
  return templates;
}

std::vector<EmbeddedLandmarks> with_patches(const Store& analysis, const Templates& templates) {
  const auto guided = analysis.read<Indices>("input/guided");
  std::vector<EmbeddedLandmarks> patched = templates.embedded;
  for (EmbeddedLandmarks& marks : patched) {
    if (std::ranges::count(guided, marks.specimen) == 0) add_relief(marks, analysis);
  }
  return patched;
}

std::vector<CarriedLandmarks> carry_to_all(const Communicator& comm, kernels::Device& device,
                                           const Store& analysis, const Templates& templates) {
  ShapeTable<CarriedLandmarks> carried(analysed_names(analysis).size());
  const Indices owned = owned_shapes(comm, carried.size());
  share_input_errors(comm, [&] {
    // The relief must not undo what the user's guide points say.
    const auto guided = analysis.read<Indices>("input/guided");
    const auto is_guided = [&](int specimen) { return std::ranges::count(guided, specimen) > 0; };
    const std::vector<EmbeddedLandmarks> with_relief = with_patches(analysis, templates);
    parallel_for(owned.size(), [&](int i) {
      carried[owned[i]] =
          carry_landmarks(device, is_guided(owned[i]) ? templates.embedded : with_relief,
                          analysis.read<SpecimenSurface>(specimen_path(owned[i], "surface")));
    });
  });
  share_with_all(comm, carried);
  for (const PlacedLandmarks& given : templates.placed) {
    keep_given_points(given, carried[given.specimen]);
  }
  return carried;
}

Indices suggest_templates(const Store& analysis, int count) {
  constexpr Index most_components = 50;
  const auto scores = analysis.read<MatrixD>("components/dense/scores");
  const Indices flagged = flagged_specimens(analysis);
  Indices sound;
  for (int i = 0; i < scores.rows(); ++i) {
    if (!std::binary_search(flagged.begin(), flagged.end(), i)) sound.push_back(i);
  }
  if (sound.empty()) sound = flagged;
  Indices rows(sound.size());
  std::iota(rows.begin(), rows.end(), 0);
  const Matrix leading = scores.leftCols(std::min(scores.cols(), most_components)).cast<float>();
  Indices chosen = choose_panel(leading(sound, Eigen::all), rows, count);
  for (int& row : chosen) row = sound[row];
  return chosen;
}

Indices flagged_specimens(const Store& analysis) {
  const auto count = std::ssize(analysed_names(analysis));
  Indices flagged;
  for (int i = 0; i < count; ++i) {
    if (is_flagged(analysis, i)) flagged.push_back(i);
  }
  return flagged;
}

}  // namespace morphvq
