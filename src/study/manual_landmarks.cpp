#include "morphvq/study/manual_landmarks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "morphvq/analysis/landmark_disputes.hpp"
#include "morphvq/analysis/landmark_sliding.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/mesh/repair.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/stats/labels.hpp"
#include "morphvq/study/landmark_errors.hpp"

namespace morphvq {
namespace {

struct ManualLandmarks {
  LandmarkCollection given;
  Semilandmarks sliders;
  Placement placement;
};

void check_spline_size(const LandmarkCollection& given, const Semilandmarks& sliders) {
  const auto lacks_points = [&](const GivenLandmarks& set) {
    return set.labels.size() < given.labels.size();
  };
  if (given.labels.size() <= max_sliding_landmarks) return;
  if (!sliders.empty() ||
      std::any_of(given.specimens.begin(), given.specimens.end(), lacks_points)) {
    throw InputError(
        fmt::format("--landmarks gives {} points a specimen, but among more than {} none can slide "
                    "or be missing. Give fewer.",
                    given.labels.size(), max_sliding_landmarks));
  }
}

/// Nothing if none were asked for. Collective.
std::optional<ManualLandmarks> load_manual_landmarks(const Communicator& comm,
                                                     const StudyRequest& request,
                                                     const std::vector<std::string>& names,
                                                     const MeshSource& mesh_of) {
  if (request.landmarks.empty()) {
    if (!request.semilandmarks) return std::nullopt;
    throw SharedInputError("--semilandmarks says which landmarks slide. Give --landmarks too.");
  }
  ManualLandmarks manual;
  share_input_errors(comm, [&] {
    manual.given = read_landmark_collection(request.landmarks);
    manual.sliders = read_semilandmarks(request.semilandmarks, manual.given);
    check_spline_size(manual.given, manual.sliders);
  });
  manual.placement = place_landmarks(comm, manual.given, names, mesh_of);
  if (manual.placement.sets.empty()) {
    throw SharedInputError(
        fmt::format("--landmarks names none of the specimens, but {}. Name them as their meshes, "
                    "such as {}. A file that holds one specimen is named after it.",
                    some_names(manual.placement.strangers), names.front()));
  }
  return manual;
}

void caution_with_names(Findings& findings, std::string_view sentence,
                        const std::vector<std::string>& names) {
  if (!names.empty())
    findings.cautions.push_back(fmt::format("{}: {}.", sentence, some_names(names)));
}

/// Sets with swapped points are left out. Scattered ones stay, since the map may be at fault.
void drop_swapped_sets(const std::vector<LandmarkDispute>& disputes,
                       const std::vector<std::string>& labels, const Study& study,
                       std::vector<EmbeddedLandmarks>& sets, Findings& findings) {
  std::set<int> dropped;
  std::vector<std::string> swapped;
  std::vector<std::string> scattered;
  for (const LandmarkDispute& dispute : disputes) {
    const std::string& name = study.names[sets[dispute.set].specimen];
    if (dispute.swaps.empty()) {
      scattered.push_back(name);
    } else {
      swapped.push_back(fmt::format("{} ({})", name, dispute.describe(labels)));
      dropped.insert(sets[dispute.set].specimen);
    }
  }
  std::erase_if(sets, [&](const EmbeddedLandmarks& set) { return dropped.contains(set.specimen); });
  caution_with_names(findings, "These manual landmarks contradict the others, and are left out",
                     swapped);
  caution_with_names(findings,
                     "Most manual landmarks of these specimens land far from the others', so they "
                     "are in another order or the map is wrong",
                     scattered);
}

/// The labels that some set has, numbered afresh from 0.
class PlacedLabels {
 public:
  PlacedLabels(const std::vector<EmbeddedLandmarks>& sets, std::size_t label_count)
      : numbers_(label_count, -1) {
    for (const EmbeddedLandmarks& set : sets) {
      for (const int label : set.labels) numbers_[label] = 0;
    }
    for (int& number : numbers_) number = number < 0 ? -1 : count_++;
  }

  [[nodiscard]] int count() const { return count_; }

  [[nodiscard]] Indices renumbered(const Indices& labels) const {
    Indices numbers;
    for (const int label : labels) {
      if (numbers_[label] >= 0) numbers.push_back(numbers_[label]);
    }
    return numbers;
  }

  [[nodiscard]] Semilandmarks renumbered(const Semilandmarks& sliders) const {
    Semilandmarks kept{{}, renumbered(sliders.on_surface)};
    for (const auto& [before, slide, after] : sliders.on_curves) {
      const Indices three = renumbered(Indices{before, slide, after});
      if (three.size() == 3) kept.on_curves.push_back({three[0], three[1], three[2]});
    }
    return kept;
  }

 private:
  Indices numbers_;
  int count_ = 0;
};

/// A spline through fewer than half of the points, or than four, would invent the shape.
void drop_sparse_sets(std::vector<EmbeddedLandmarks>& sets, int label_count, const Study& study,
                      Findings& findings) {
  std::vector<std::string> sparse;
  std::vector<std::string> estimated;
  std::erase_if(sets, [&](const EmbeddedLandmarks& set) {
    const Index count = set.points.rows();
    const bool is_sparse = count < label_count && (count < 4 || 2 * count < label_count);
    if (count < label_count) (is_sparse ? sparse : estimated).push_back(study.names[set.specimen]);
    return is_sparse;
  });
  caution_with_names(findings, "Too few manual landmarks for the manual morphospace", sparse);
  caution_with_names(findings, "Missing manual landmarks were estimated by thin-plate spline for",
                     estimated);
}

void describe_procrustes(const std::vector<PlacedLandmarks>& sets, int label_count,
                         const Semilandmarks& sliders, Findings& findings) {
  findings.methods.push_back(fmt::format(
      "The {} manual landmarks of {} specimens were mirrored with their meshes and superimposed by "
      "generalised Procrustes analysis (Gower 1975).",
      label_count, sets.size()));
  findings.citations.emplace_back(
      "Gower JC (1975) Generalized Procrustes analysis. Psychometrika 40:33–51.");
  if (!sliders.empty()) {
    findings.methods.push_back(fmt::format(
        "Of those, {} slid along curves and {} on the surface to minimise the bending energy "
        "against the mean, and were projected back onto each specimen (Gunz et al. 2005).",
        sliders.on_curves.size(), sliders.on_surface.size()));
    findings.citations.emplace_back(
        "Gunz P, Mitteroecker P, Bookstein FL (2005) Semilandmarks in three dimensions. In Slice "
        "DE "
        "(ed.) Modern Morphometrics in Physical Anthropology, 73–98.");
  }
  if (std::any_of(sets.begin(), sets.end(),
                  [&](const PlacedLandmarks& set) { return set.points.rows() < label_count; })) {
    findings.methods.emplace_back(
        "Missing landmarks were estimated by the thin-plate spline from the mean shape.");
  }
}

void add_manual_morphospace(const Communicator& comm, const Store& analysis,
                            const ManualLandmarks& manual, std::vector<EmbeddedLandmarks> marks,
                            Study& study, Findings& findings) {
  const std::size_t listed = manual.given.labels.size();
  drop_sparse_sets(marks, PlacedLabels(marks, listed).count(), study, findings);
  const PlacedLabels labels(marks, listed);
  Morphospace space{"manual", {}, {}};
  std::vector<PlacedLandmarks> sets;
  for (const EmbeddedLandmarks& set : marks) {
    space.specimens.push_back(set.specimen);
    sets.push_back({set.specimen, labels.renumbered(set.labels), set.points});
  }
  const Indices reference_rows = space.rows_of(study.reference);
  if (labels.count() < 3 || reference_rows.size() < 3) {
    findings.cautions.emplace_back(
        "There is no morphospace of the manual landmarks: that needs three or more of them on "
        "three "
        "or more of the specimens that define the axes.");
    return;
  }
  const Semilandmarks sliders = labels.renumbered(manual.sliders);
  const MeshSource common_meshes = [&](int specimen) {
    return analysis.read<TriangleMesh>(specimen_path(specimen, "surface/mesh"));
  };
  space.components =
      principal_components(slid_procrustes_coordinates(comm, sets, labels.count(), sliders,
                                                       reference_rows, common_meshes),
                           reference_rows);
  describe_procrustes(sets, labels.count(), sliders, findings);
  findings.score_tables.push_back({"scores/manual.csv", pick(study.names, space.specimens),
                                   space.components.scores.cast<float>()});
  study.morphospaces.push_back(std::move(space));
}

/// The studied specimens' fixed landmarks: a semilandmark has no true place to miss.
std::vector<EmbeddedLandmarks> scored_landmarks(const std::vector<EmbeddedLandmarks>& sets,
                                                const Semilandmarks& sliders, const Study& study) {
  std::set<int> sliding(sliders.on_surface.begin(), sliders.on_surface.end());
  for (const CurveSlider& slider : sliders.on_curves) sliding.insert(slider.slide);
  std::vector<EmbeddedLandmarks> scored;
  for (const EmbeddedLandmarks& set : sets) {
    Indices rows;
    Indices labels;
    for (int row = 0; row < std::ssize(set.labels); ++row) {
      if (sliding.contains(set.labels[row])) continue;
      rows.push_back(row);
      labels.push_back(set.labels[row]);
    }
    if (rows.empty() ||
        !std::binary_search(study.studied.begin(), study.studied.end(), set.specimen)) {
      continue;
    }
    scored.push_back({set.specimen,
                      labels,
                      set.points(rows, Eigen::all),
                      set.offsets(rows, Eigen::all),
                      set.embedded(rows, Eigen::all),
                      {}});
  }
  return scored;
}

void state_coverage(const ManualLandmarks& manual, const Study& study, Findings& findings) {
  caution_with_names(findings, "These files hold no landmarks", manual.given.passed_over);
  caution_with_names(findings, "Manual landmarks name specimens that are not in the run",
                     manual.placement.strangers);
  std::vector<std::string> without = study.names;
  for (const PlacedLandmarks& set : manual.placement.sets) without[set.specimen].clear();
  std::erase(without, "");
  caution_with_names(findings, "These specimens have no manual landmarks", without);
}

}  // namespace

void check_manual_landmarks(const Communicator& comm, const StudyRequest& request,
                            const std::vector<std::string>& names,
                            const std::vector<std::string>& mesh_files) {
  load_manual_landmarks(comm, request, names, [&](int specimen) {
    return repair(read_mesh_in_lps(mesh_files[specimen])).mesh;
  });
}

std::vector<std::filesystem::path> add_manual_landmarks(const Communicator& comm,
                                                        kernels::Device& device,
                                                        const Store& analysis,
                                                        const StudyRequest& request, Study& study,
                                                        Findings& findings) {
  const std::optional<ManualLandmarks> manual =
      load_manual_landmarks(comm, request, study.names, stored_meshes(analysis));
  if (!manual) return {};
  const std::vector<std::string>& labels = manual->given.labels;
  state_coverage(*manual, study, findings);
  std::vector<EmbeddedLandmarks> sets = embed_landmarks(comm, analysis, manual->placement.sets);
  drop_swapped_sets(find_disputes(comm, device, analysis, sets), labels, study, sets, findings);
  add_manual_morphospace(comm, analysis, *manual, sets, study, findings);
  add_landmark_errors(comm, device, analysis, scored_landmarks(sets, manual->sliders, study),
                      labels, study, findings);
  return manual->given.files;
}

}  // namespace morphvq
