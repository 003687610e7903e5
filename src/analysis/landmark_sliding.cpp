#include "morphvq/analysis/landmark_sliding.hpp"

#include <algorithm>
#include <limits>

#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/stats/bending_energy.hpp"
#include "morphvq/stats/procrustes.hpp"

namespace morphvq {
namespace {

Points as_points(const Eigen::Ref<const Eigen::RowVectorXd>& row) {
  return Eigen::Map<const Points>(row.data(), row.size() / 3, 3);
}

bool has_label(const PlacedLandmarks& set, int label) {
  return std::binary_search(set.labels.begin(), set.labels.end(), label);
}

/// One row a set, with the mean of the others in the place of a missing point.
MatrixD filled_with_means(const std::vector<PlacedLandmarks>& sets, int label_count) {
  Points sums = Points::Zero(label_count, 3);
  VectorD counts = VectorD::Zero(label_count);
  for (const PlacedLandmarks& set : sets) {
    sums(set.labels, Eigen::all) += set.points;
    counts(set.labels).array() += 1;
  }
  MatrixD rows(sets.size(), 3 * label_count);
  for (Index row = 0; row < rows.rows(); ++row) {
    Points points = counts.cwiseInverse().asDiagonal() * sums;
    points(sets[row].labels, Eigen::all) = sets[row].points;
    rows.row(row) = points.reshaped<Eigen::RowMajor>();
  }
  return rows;
}

std::vector<Freedom> freedoms_of_missing(const PlacedLandmarks& set, Index label_count) {
  std::vector<Freedom> freedoms;
  for (int label = 0; label < label_count; ++label) {
    if (has_label(set, label)) continue;
    for (int axis = 0; axis < 3; ++axis) freedoms.push_back({label, Point::Unit(axis)});
  }
  return freedoms;
}

/// For each label, a number that the sliding points of one curve share. Fixed points end a curve.
Indices curve_numbers(const std::vector<CurveSlider>& sliders, int label_count) {
  Indices numbers(label_count, -1);
  for (const CurveSlider& slider : sliders) numbers[slider.slide] = slider.slide;
  for (const auto& [before, slide, after] : sliders) {
    for (const int neighbour : {before, after}) {
      const int joined = numbers[neighbour];
      const int own = numbers[slide];
      if (joined >= 0) std::replace(numbers.begin(), numbers.end(), joined, own);
    }
  }
  return numbers;
}

/// Slides one specimen's semilandmarks.
class SpecimenSlider {
 public:
  /// `unslid` has all the labels, and traces the curves.
  SpecimenSlider(const PlacedLandmarks& set, Points unslid, const Semilandmarks& sliders,
                 const Indices& curves, TriangleMesh mesh)
      : set_(set),
        unslid_(std::move(unslid)),
        sliders_(sliders),
        curves_(curves),
        mesh_(std::move(mesh)),
        locator_(mesh_) {}

  [[nodiscard]] Points slide(const BendingEnergy& energy, Points points) const {
    constexpr double longest_step = 0.1;  // Of √area. No tangent holds that far.
    const Points steps = energy.relaxation(points, freedoms(points));
    points += steps / std::max(1.0, steps.rowwise().norm().maxCoeff() / longest_step);
    for (const CurveSlider& slider : sliders_.on_curves) {
      if (!has_label(set_, slider.slide)) continue;
      points.row(slider.slide) = onto_mesh(onto_curve(slider.slide, points.row(slider.slide)));
    }
    for (const int label : sliders_.on_surface) {
      if (has_label(set_, label)) points.row(label) = onto_mesh(points.row(label));
    }
    return points;
  }

 private:
  [[nodiscard]] std::vector<Freedom> freedoms(const Points& points) const {
    std::vector<Freedom> all = freedoms_of_missing(set_, points.rows());
    for (const auto& [before, slide, after] : sliders_.on_curves) {
      if (!has_label(set_, slide)) continue;
      all.push_back({slide, (points.row(after) - points.row(before)).normalized()});
    }
    const Points normals = vertex_normals(mesh_);
    for (const int label : sliders_.on_surface) {
      if (!has_label(set_, label)) continue;
      const auto [face, weights] = locator_.closest(points.row(label));
      const Point normal = (weights * normals(mesh_.faces.row(face), Eigen::all)).normalized();
      const Point tangent = normal.unitOrthogonal();
      all.push_back({label, tangent});
      all.push_back({label, normal.cross(tangent)});
    }
    return all;
  }

  [[nodiscard]] Point onto_mesh(const Point& point) const {
    return position(mesh_, locator_.closest(point));
  }

  [[nodiscard]] Point onto_curve(int label, const Point& point) const {
    Point nearest = unslid_.row(label);
    for (const auto& [before, slide, after] : sliders_.on_curves) {
      if (curves_[slide] != curves_[label]) continue;
      for (const int neighbour : {before, after}) {
        const Point start = unslid_.row(slide);
        const Point edge = unslid_.row(neighbour) - start;
        const double length = std::max(edge.squaredNorm(), std::numeric_limits<double>::min());
        const Point foot = start + std::clamp(edge.dot(point - start) / length, 0.0, 1.0) * edge;
        if ((foot - point).squaredNorm() < (nearest - point).squaredNorm()) nearest = foot;
      }
    }
    return nearest;
  }

  const PlacedLandmarks& set_;
  Points unslid_;
  const Semilandmarks& sliders_;
  const Indices& curves_;
  TriangleMesh mesh_;
  SurfaceLocator locator_;
};

/// Replaces each row by relax(energy against the mean, row, its points), a few times. Collective.
MatrixD relax_in_rounds(
    const Communicator& comm, MatrixD rows, const Indices& reference_rows,
    const std::function<Points(const BendingEnergy&, int, const Points&)>& relax) {
  constexpr int rounds = 3;
  const Indices owned = owned_shapes(comm, rows.rows());
  for (int round = 0; round < rounds; ++round) {
    const BendingEnergy energy(
        as_points(procrustes_coordinates(rows(reference_rows, Eigen::all)).colwise().mean()));
    MatrixD relaxed = MatrixD::Zero(rows.rows(), rows.cols());
    share_input_errors(comm, [&] {
      parallel_for(owned.size(), [&](int i) {
        const Points points = relax(energy, owned[i], as_points(rows.row(owned[i])));
        relaxed.row(owned[i]) = points.reshaped<Eigen::RowMajor>();
      });
    });
    comm.sum(std::span(relaxed.data(), relaxed.size()));
    rows = std::move(relaxed);
  }
  return rows;
}

}  // namespace

MatrixD slid_procrustes_coordinates(const Communicator& comm,
                                    const std::vector<PlacedLandmarks>& sets, int label_count,
                                    const Semilandmarks& sliders, const Indices& reference_rows,
                                    const MeshSource& mesh_of) {
  MatrixD rows = filled_with_means(sets, label_count);
  const auto lacks_points = [&](const PlacedLandmarks& set) {
    return set.points.rows() < label_count;
  };
  if (std::any_of(sets.begin(), sets.end(), lacks_points)) {
    const auto estimate = [&](const BendingEnergy& energy, int row,
                              const Points& points) -> Points {
      return points + energy.relaxation(points, freedoms_of_missing(sets[row], label_count));
    };
    rows = relax_in_rounds(comm, std::move(rows), reference_rows, estimate);
  }
  if (!sliders.empty()) {
    const MatrixD unslid = rows;
    const Indices curves = curve_numbers(sliders.on_curves, label_count);
    const auto slide = [&](const BendingEnergy& energy, int row, const Points& points) {
      return SpecimenSlider(sets[row], as_points(unslid.row(row)), sliders, curves,
                            mesh_of(sets[row].specimen))
          .slide(energy, points);
    };
    rows = relax_in_rounds(comm, std::move(rows), reference_rows, slide);
  }
  return procrustes_coordinates(std::move(rows), reference_rows);
}

}  // namespace morphvq
