#include "morphvq/pipeline/guides.hpp"

#include <fmt/format.h>

#include <Eigen/LU>
#include <algorithm>

#include "morphvq/analysis/landmark_placement.hpp"
#include "morphvq/base/dense.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/io/specimen_names.hpp"
#include "morphvq/maps/embedded_surface.hpp"
#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/repair.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

/// For each of a set's points, the row of its label in the reference, or one past the last.
Indices reference_rows(const LandmarkSet& reference, const LandmarkSet& set) {
  Indices rows;
  for (const std::string& label : set.labels) {
    rows.push_back(
        static_cast<int>(std::ranges::find(reference.labels, label) - reference.labels.begin()));
  }
  return rows;
}

Points centred_guides(const Points& points) { return points.rowwise() - points.colwise().mean(); }

bool spans_a_plane(const Points& points) {
  constexpr double least_variance_ratio = 0.01;
  if (points.rows() < 3) return false;
  const VectorD variances = symmetric_eigen(row_gram(centred_guides(points).transpose())).values;
  return variances[1] > least_variance_ratio * variances[2];
}

/// The Procrustes distance, mirroring allowed.
double guide_distance(const Points& first, const Points& second) {
  const Points a = centred_guides(first).normalized();
  const Points b = centred_guides(second).normalized();
  return (a * nearest_orthogonal(a.transpose() * b) - b).norm();
}

/// Guides overrule the shapes, so a slip among them would go unnoticed afterwards.
void refuse_slips(const Points& target, const LandmarkSet& set) {
  constexpr double small_distance = 0.1;
  constexpr double most_distance = 0.45;
  const double distance = guide_distance(set.points, target);
  for (Index i = 0; i < target.rows() && distance > small_distance; ++i) {
    for (Index j = 0; j < i; ++j) {
      Points swapped = set.points;
      swapped.row(i).swap(swapped.row(j));
      if (guide_distance(swapped, target) > distance / 2) continue;
      throw InputError(
          fmt::format("the guide points {} and {} seem to be swapped between {} and the reference. "
                      "Exchange them.",
                      set.labels[j], set.labels[i], set.specimen));
    }
  }
  if (distance > most_distance) {
    throw InputError(
        fmt::format("the guide points of {} are arranged quite unlike the reference's. Check that "
                    "each label marks the same place on both.",
                    set.specimen));
  }
}

void check_guided(const LandmarkSet& reference, const LandmarkSet& set) {
  const Indices rows = reference_rows(reference, set);
  const auto unknown = std::ranges::find(rows, std::ssize(reference.labels));
  if (unknown != rows.end()) {
    throw InputError(fmt::format(
        "the guide point {} of {} is not on the reference, {}. Place it there too, or remove it.",
        set.labels[unknown - rows.begin()], set.specimen, reference.specimen));
  }
  if (!spans_a_plane(set.points) || !spans_a_plane(reference.points(rows, Eigen::all))) {
    throw InputError(fmt::format(
        "the guide points of {} cannot set a pose. Place at least three, not in a line.",
        set.specimen));
  }
  refuse_slips(reference.points(rows, Eigen::all), set);
}

}  // namespace

std::vector<LandmarkSet> read_guides(const Communicator& comm,
                                     const std::vector<std::filesystem::path>& files,
                                     const Collection& collection) {
  LandmarkCollection given;
  share_input_errors(comm, [&] { given = read_landmark_collection(files); });
  const Placement placement = place_landmarks(comm, given, collection.names, [&](int shape) {
    return repair(read_mesh_in_lps(collection.files[shape])).mesh;
  });
  if (!placement.strangers.empty()) {
    throw SharedInputError(
        fmt::format("the guides name {}, which is not analysed. Write it as specimens.csv does.",
                    placement.strangers.front()));
  }
  if (placement.sets.size() < 2) {
    throw SharedInputError(fmt::format(
        "{}: guides take two specimens. Give the points first on one that is well posed, and then "
        "on each that is to follow it.",
        files.front().string()));
  }
  std::vector<LandmarkSet> guides;
  guides.reserve(placement.sets.size());
  for (const PlacedLandmarks& set : placement.sets) {
    guides.push_back({collection.names[set.specimen], pick(given.labels, set.labels), set.points});
  }
  std::stable_partition(guides.begin(), guides.end(), [&](const LandmarkSet& set) {
    return std::ranges::any_of(given.specimens.front().names, [&](const std::string& name) {
      return find_specimen(collection.names, name) == collection.find(set.specimen);
    });
  });
  share_input_errors(comm, [&] {
    for (const LandmarkSet& set : guides) check_guided(guides.front(), set);
  });
  return guides;
}

void pose_by_guides(const Job& job, Alignment& alignment) {
  constexpr double clear_gain = 0.05;  // Of the points' whole agreement, which is at most 1.
  const std::vector<LandmarkSet>& guides = job.collection.guides;
  for (std::size_t g = 1; g < guides.size(); ++g) {
    const Points target =
        centred_guides(guides[0].points(reference_rows(guides[0], guides[g]), Eigen::all)) *
        alignment.poses[job.collection.find(guides[0].specimen)];
    const Eigen::Matrix3d covariance =
        centred_guides(guides[g].points).normalized().transpose() * target.normalized();
    const int shape = job.collection.find(guides[g].specimen);
    Eigen::Matrix3d& pose = alignment.poses[shape];
    // In three dimensions, the maps that mirror are the negatives of the rotations.
    const double hand = pose.determinant() < 0 ? -1 : 1;
    const Eigen::Matrix3d same = hand * nearest_rotation(hand * covariance);
    const Eigen::Matrix3d other = -hand * nearest_rotation(-hand * covariance);
    const bool changes_hand = (other - same).cwiseProduct(covariance).sum() > clear_gain;
    pose = changes_hand ? other : same;
    if (changes_hand) std::erase(alignment.contradict_side, shape);
  }
}

Matrix embed_guides(const LandmarkSet& reference, const PreparedSurface& surface,
                    const Matrix& embedding) {
  const SurfaceLocator locator(surface.mesh);
  std::vector<SurfacePoint> feet;
  for (const auto point : reference.points.rowwise()) {
    feet.push_back(locator.closest(surface.frame.to_common(point)));
  }
  return interpolate_on_faces(surface.mesh.faces, embedding, feet);
}

Hints guide_pins(const std::vector<LandmarkSet>& guides, const std::string& specimen,
                 const Frame& frame, const Matrix& embedded_reference) {
  const auto set = std::ranges::find(guides, specimen, &LandmarkSet::specimen);
  if (set == guides.end() || set == guides.begin()) return {};
  Hints pins{Matrix(set->points.rows(), 3),
             embedded_reference(reference_rows(guides.front(), *set), Eigen::seqN(0, 3))};
  for (Index i = 0; i < set->points.rows(); ++i) {
    pins.pinned.row(i) = frame.to_common(set->points.row(i)).cast<float>();
  }
  return pins;
}

}  // namespace morphvq
