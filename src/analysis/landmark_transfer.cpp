#include "morphvq/analysis/landmark_transfer.hpp"

#include <cmath>
#include <map>

#include "morphvq/maps/embedded_surface.hpp"
#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

/// The embedding of an analysis without anchors has a scale of its own.
double length_of_embedding_unit(const SpecimenSurface& surface) {
  const auto spread = [](const auto& table) {
    const auto rows = table.topRows(std::min<Index>(table.rows(), 256));  // These cover it evenly.
    return (rows.rowwise() - rows.colwise().mean().eval()).norm();
  };
  return spread(surface.mesh.vertices) / spread(surface.embedding);
}

/// One template's word on one landmark.
struct LandmarkVote {
  Point point;
  double variance = 0;
};

/// Like the weighted mean for points within half their uncertainty of each other and like the
/// median beyond, so that one stray template does little harm.
Point robust_centre(const std::vector<LandmarkVote>& votes) {
  constexpr int iterations = 20;
  Point centre = Point::Zero();
  for (int iteration = 0; iteration <= iterations; ++iteration) {
    Point sum = Point::Zero();
    double total = 0;
    for (const auto& [point, variance] : votes) {
      const double distance = iteration == 0 ? 0 : (point - centre).norm();
      const double weight = 1 / (variance * std::hypot(distance, std::sqrt(variance) / 2));
      sum += weight * point;
      total += weight;
    }
    centre = sum / total;
  }
  return centre;
}

/// The true point scatters about the centre as a template's does, and the centre less so with each
/// of T templates: u² = (1 + 1/T) s². The scatter s² is the votes' own, pooled with what their
/// uncertainties predict; a single vote keeps its uncertainty.
double pooled_uncertainty(const std::vector<LandmarkVote>& votes, const Point& centre) {
  constexpr double prediction_weight = 2;
  constexpr double most_scatter = 3;  // A stray vote hardly moves the centre.
  const auto count = static_cast<double>(votes.size());
  double precision = 0;
  double scatter = 0;
  for (const auto& [point, variance] : votes) {
    precision += 1 / variance;
    scatter += std::min((point - centre).squaredNorm() / variance, most_scatter);
  }
  const double pooled =
      (prediction_weight / 2 + scatter) * count / precision / (prediction_weight + count - 1);
  return std::sqrt((1 + 1 / count) * pooled);
}

}  // namespace

SpecimenSurface read_remeshed_surface(const Store& analysis, int specimen) {
  SpecimenSurface surface;
  surface.frame = analysis.read<Frame>(specimen_path(specimen, "surface/frame"));
  surface.mesh = analysis.read<TriangleMesh>(specimen_path(specimen, "surface/mesh"));
  surface.embedding = analysis.read<Matrix>(specimen_path(specimen, "surface/embedding"));
  return surface;
}

EmbeddedLandmarks embed_landmarks(const PlacedLandmarks& set, const SpecimenSurface& surface) {
  const SurfaceLocator locator(surface.mesh);
  EmbeddedLandmarks marks{set.specimen, set.labels, set.points, set.points, {}, {}};
  std::vector<SurfacePoint> feet;
  for (Index i = 0; i < set.points.rows(); ++i) {
    marks.points.row(i) = surface.frame.to_common(set.points.row(i));
    feet.push_back(locator.closest(marks.points.row(i)));
    marks.offsets.row(i) = marks.points.row(i) - position(surface.mesh, feet.back());
  }
  marks.embedded = interpolate_on_faces(surface.mesh.faces, surface.embedding, feet);
  return marks;
}

std::vector<EmbeddedLandmarks> embed_landmarks(const Communicator& comm, const Store& analysis,
                                               const std::vector<PlacedLandmarks>& sets) {
  ShapeTable<EmbeddedLandmarks> marks(sets.size());
  const Indices owned = owned_shapes(comm, sets.size());
  share_input_errors(comm, [&] {
    parallel_for(owned.size(), [&](int i) {
      const PlacedLandmarks& set = sets[owned[i]];
      marks[owned[i]] = embed_landmarks(set, read_remeshed_surface(analysis, set.specimen));
    });
  });
  share_with_all(comm, marks);
  return marks;
}

void add_relief(EmbeddedLandmarks& marks, const Store& analysis) {
  const auto surface = analysis.read<SpecimenSurface>(specimen_path(marks.specimen, "surface"));
  const ScanDetail detail(surface);
  for (Index i = 0; i < marks.points.rows(); ++i) {
    marks.reliefs.push_back(
        relief_around(surface, detail, marks.points.row(i) - marks.offsets.row(i)));
  }
}

LandmarkEstimates estimate_landmarks(kernels::Device& device, const EmbeddedLandmarks& from,
                                     const SpecimenSurface& to) {
  // Fitted to the errors on molars, mandibles and skulls, in units of √area.
  constexpr double least_error = 0.002;
  constexpr double error_per_misfit = 0.5;
  constexpr double error_per_move = 0.3;
  const std::vector<SurfacePoint> found =
      locate_in_embedding(device, to.mesh.faces, to.embedding, from.embedded);
  Points points(found.size(), 3);
  for (Index i = 0; i < points.rows(); ++i) points.row(i) = position(to.mesh, found[i]);
  const Vector misfits =
      (interpolate_on_faces(to.mesh.faces, to.embedding, found) - from.embedded).rowwise().norm();
  const double mean_move = (points + from.offsets - from.points).rowwise().norm().mean();
  return {points,
          least_error + error_per_move * mean_move +
              error_per_misfit * length_of_embedding_unit(to) * misfits.cast<double>().array()};
}

CarriedLandmarks carry_landmarks(kernels::Device& device,
                                 const std::vector<EmbeddedLandmarks>& templates,
                                 const SpecimenSurface& surface) {
  std::map<int, std::vector<LandmarkVote>> votes_by_label;
  const ScanDetail detail(surface);
  for (const EmbeddedLandmarks& marks : templates) {
    auto [points, uncertainties] = estimate_landmarks(device, marks, surface);
    if (!marks.reliefs.empty()) {
      points = settle_landmarks(device, marks.reliefs, marks.embedded, surface, detail, points);
    }
    for (Index i = 0; i < points.rows(); ++i) {
      // With their offsets, the estimates for a tip meet above it, and not under the surface.
      votes_by_label[marks.labels[i]].push_back(
          {points.row(i) + marks.offsets.row(i), uncertainties[i] * uncertainties[i]});
    }
  }
  const SurfaceLocator locator(surface.original);
  CarriedLandmarks carried{{}, Points(votes_by_label.size(), 3), VectorD(votes_by_label.size())};
  for (const auto& [label, votes] : votes_by_label) {
    const Index row = std::ssize(carried.labels);
    const Point centre = robust_centre(votes);
    carried.points.row(row) =
        position(surface.original, locator.closest(surface.frame.to_file(centre)));
    carried.uncertainties[row] = surface.frame.scale * pooled_uncertainty(votes, centre);
    carried.labels.push_back(label);
  }
  return carried;
}

}  // namespace morphvq
