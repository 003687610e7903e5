#include "surface_editor.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace morphvq {
namespace {

/// Triangles below this quality, with an angle under 15° to 22°, are mended at some cost in shape.
constexpr double poor_quality = 0.45;
/// How far an edge may leave the surface without question, in edge lengths.
constexpr double free_departure = 0.05;
/// The stiffness of a boundary, and of a crease of 90° or more.
constexpr double crease_stiffness = 100;
/// A boundary that turns by more than 45° has a corner, which stays where it is.
constexpr double corner_cosine = std::numbers::sqrt2 / 2;

struct Triangle {
  /// At twice the area's length.
  Point normal;
  double squared_sides;

  Triangle(const Point& a, const Point& b, const Point& c)
      : normal((b - a).cross(c - a)),
        squared_sides((b - a).squaredNorm() + (c - b).squaredNorm() + (a - c).squaredNorm()) {}
  Triangle(const HalfedgeMesh& mesh, int h)
      : Triangle(mesh.point(mesh.from(h)), mesh.point(mesh.to(h)), mesh.point(mesh.opposite(h))) {}

  /// 1 when equilateral, 0 when flat.
  [[nodiscard]] double quality() const {
    return squared_sides > 0 ? 2 * std::numbers::sqrt3 * normal.norm() / squared_sides : 0;
  }
  /// Too flat for its normal to mean anything.
  [[nodiscard]] bool is_flat() const {
    return normal.squaredNorm() <= 1e-8 * squared_sides * squared_sides;
  }
  [[nodiscard]] bool overturns(const Triangle& before) const {
    return normal.dot(before.normal) <= 0 && !before.is_flat();
  }
};

/// The cosine of the angle between two normals.
double agreement(const Triangle& first, const Triangle& second) {
  return first.normal.normalized().dot(second.normal.normalized());
}

/// Rises with the sixth power of the angle between two faces, so that smooth bends cost nothing.
double stiffness_of_bend(double cosine) {
  const double bend = 1 - std::max(cosine, 0.0);
  return crease_stiffness * bend * bend * bend;
}

}  // namespace

SurfaceEditor::SurfaceEditor(const TriangleMesh& mesh, double edge_length)
    : walker_(mesh),
      mesh_(walker_.surface()),
      anchors_(mesh_.vertex_slots()),
      edge_length_(edge_length) {
  for (int vertex = 0; vertex < mesh_.vertex_count(); ++vertex) {
    anchors_[vertex] =
        mesh_.is_boundary_vertex(vertex) ? mesh_.boundary_leaving(vertex) : mesh_.outgoing(vertex);
  }
}

void SurfaceEditor::compact() {
  TriangleMesh live = mesh_.triangles();
  Indices anchors = drop_unused_vertices(live);
  for (int& anchor : anchors) anchor = anchors_[anchor];
  mesh_ = HalfedgeMesh(live);
  anchors_ = std::move(anchors);
  anchors_.resize(mesh_.vertex_slots());
}

/// Walks from both ends, since either walk may stop short in a wrinkle.
Foothold SurfaceEditor::midpoint(int a, int b, bool on_boundary) {
  const Point middle = (mesh_.point(a) + mesh_.point(b)) / 2;
  const auto walk = [&](int vertex) {
    return on_boundary ? walker_.along_boundary(anchors_[vertex], middle)
                       : walker_.across_faces(anchors_[vertex], middle);
  };
  Foothold first = walk(a);
  const double miss = (first.point - middle).norm();
  if (miss < free_departure * std::min(edge_length_, (mesh_.point(a) - middle).norm()))
    return first;
  const Foothold second = walk(b);
  return miss <= (second.point - middle).norm() ? first : second;
}

/// How far the middle of a chord is from the surface, in edge lengths.
double SurfaceEditor::departure(int a, int b) {
  return (midpoint(a, b, false).point - (mesh_.point(a) + mesh_.point(b)) / 2).norm() /
         edge_length_;
}

bool SurfaceEditor::split(int h) {
  const Foothold middle = midpoint(mesh_.from(h), mesh_.to(h), mesh_.is_boundary_edge(h));
  for (const int side : {h, mesh_.twin(h)}) {
    if (!mesh_.in_real_face(side)) continue;
    const Point& start = mesh_.point(mesh_.from(side));
    const Point& apex = mesh_.point(mesh_.opposite(side));
    if ((middle.point - start).norm() > 0.8 * mesh_.edge_vector(side).norm()) return false;
    const Triangle whole(mesh_, side);
    for (const Triangle& half : {Triangle(start, middle.point, apex),
                                 Triangle(middle.point, mesh_.point(mesh_.to(side)), apex)}) {
      if (half.overturns(whole) || half.quality() < whole.quality() / 4) return false;
    }
  }
  mesh_.split(h, middle.point);
  anchors_.push_back(middle.halfedge);
  return true;
}

double SurfaceEditor::worst_quality(int vertex) const {
  double worst = 1;
  mesh_.around(vertex, [&](int h) {
    if (mesh_.in_real_face(h)) worst = std::min(worst, Triangle(mesh_, h).quality());
  });
  return worst;
}

/// Faces shared with `merged_with` are about to vanish, and are not judged.
[[gnu::flatten]] bool SurfaceEditor::may_move(int vertex, const Point& goal, double least_quality,
                                              int merged_with) const {
  double worst = 1;
  bool overturned = false;
  mesh_.around(vertex, [&](int h) {
    const int b = mesh_.to(h);
    const int c = mesh_.opposite(h);
    if (!mesh_.in_real_face(h) || b == merged_with || c == merged_with) return;
    const Triangle moved(goal, mesh_.point(b), mesh_.point(c));
    overturned |= moved.overturns(Triangle(mesh_, h));
    worst = std::min(worst, moved.quality());
  });
  return !overturned && (worst >= least_quality || worst >= worst_quality(vertex));
}

bool SurfaceEditor::collapse(int h, double least_quality) {
  const int kept = mesh_.to(h);
  if (!mesh_.can_collapse(h) || !may_move(mesh_.from(h), mesh_.point(kept), least_quality, kept)) {
    return false;
  }
  mesh_.collapse(h);
  return true;
}

struct SurfaceEditor::Flip {
  double quality_before;
  double quality_after;
  /// The distance between the two diagonals, in edge lengths.
  double gap;
  bool folds;
};

[[gnu::flatten]] SurfaceEditor::Flip SurfaceEditor::assess_flip(int h) const {
  const Point& a = mesh_.point(mesh_.from(h));
  const Point& b = mesh_.point(mesh_.to(h));
  const Point& c = mesh_.point(mesh_.opposite(h));
  const Point& d = mesh_.point(mesh_.opposite(mesh_.twin(h)));
  const Triangle left(a, b, c);
  const Triangle right(b, a, d);
  const Triangle first(a, d, c);
  const Triangle second(b, c, d);
  return {.quality_before = std::min(left.quality(), right.quality()),
          .quality_after = std::min(first.quality(), second.quality()),
          .gap = std::abs((left.normal + right.normal).normalized().dot(c - a)) / edge_length_,
          .folds = first.normal.dot(second.normal) < 0 &&
                   agreement(first, second) < std::min(-0.5, agreement(left, right))};
}

bool SurfaceEditor::flip_stays_close(int h, const Flip& flip) {
  // A sliver is worth a departure of up to a third of an edge.
  const double shortfall = mending_ ? std::max(0.0, poor_quality - flip.quality_before) : 0;
  const double allowance = free_departure + 0.6 * shortfall;
  if (flip.gap < allowance) return true;
  const double excess = departure(mesh_.opposite(h), mesh_.opposite(mesh_.twin(h))) - allowance;
  return excess < 0 || excess < departure(mesh_.from(h), mesh_.to(h));
}

bool SurfaceEditor::flip_comes_closer(int h, const Flip& flip) {
  // Twice what another flip may lose, or the two would undo each other.
  constexpr double least_gain = 2 * free_departure;
  if (flip.gap < least_gain) return false;
  const double goal = departure(mesh_.from(h), mesh_.to(h)) - least_gain;
  return goal > 0 && departure(mesh_.opposite(h), mesh_.opposite(mesh_.twin(h))) < goal;
}

bool SurfaceEditor::flip_for_valence(int h) {
  if (mesh_.is_boundary_edge(h)) return false;
  // On a boundary the ideal is four real neighbours and the ghost.
  const auto excess = [&](int vertex) {
    return mesh_.valence(vertex) - (mesh_.is_boundary_vertex(vertex) ? 5 : 6);
  };
  const int imbalance = excess(mesh_.from(h)) + excess(mesh_.to(h)) - excess(mesh_.opposite(h)) -
                        excess(mesh_.opposite(mesh_.twin(h)));
  // The sum of the squared excesses changes by 4 − 2 × imbalance.
  if (imbalance <= 2 || !mesh_.can_flip(h)) return false;
  const Flip flip = assess_flip(h);
  if (flip.folds || flip.quality_after < poor_quality || !flip_stays_close(h, flip)) return false;
  mesh_.flip(h);
  return true;
}

bool SurfaceEditor::flip_for_shape(int h) {
  if (mesh_.is_boundary_edge(h)) return false;
  const Flip flip = assess_flip(h);
  if (flip.folds) return false;
  const bool wanted = flip.quality_after > flip.quality_before
                          ? flip_stays_close(h, flip)
                          : flip.quality_after > poor_quality && flip_comes_closer(h, flip);
  if (!wanted || !mesh_.can_flip(h)) return false;
  mesh_.flip(h);
  return true;
}

[[gnu::flatten]] std::vector<Eigen::Matrix3f> SurfaceEditor::stiffness() const {
  std::vector<Point> normals(mesh_.halfedge_slots() / 3);
  for (int h = 0; h < mesh_.halfedge_slots(); h += 3) {
    if (mesh_.in_real_face(h)) normals[h / 3] = Triangle(mesh_, h).normal.normalized();
  }
  std::vector<Eigen::Matrix3f> S(mesh_.vertex_slots(), Eigen::Matrix3f::Zero());
  for (int h = 0; h < mesh_.halfedge_slots(); ++h) {
    if (!mesh_.names_edge(h)) continue;
    const double cosine =
        mesh_.is_boundary_edge(h) ? 0 : normals[h / 3].dot(normals[mesh_.twin(h) / 3]);
    const auto weight = static_cast<float>(stiffness_of_bend(cosine));
    if (weight < 0.01F) continue;
    const Eigen::RowVector3f along = mesh_.edge_vector(h).normalized().cast<float>();
    const Eigen::Matrix3f across = Eigen::Matrix3f::Identity() - along.transpose() * along;
    S[mesh_.from(h)] += weight * across;
    S[mesh_.to(h)] += weight * across;
  }
  return S;
}

/// The step d minimises ‖d − (centroid − vertex)‖² + dᵀ S d.
[[gnu::flatten]] Foothold SurfaceEditor::relaxed_inside(int vertex, const Eigen::Matrix3f& S) {
  const Point& point = mesh_.point(vertex);
  Point pull = Point::Zero();
  double total = 0;
  double worst = 1;
  mesh_.around(vertex, [&](int h) {
    const Triangle face(mesh_, h);
    const double weight = face.normal.norm();
    pull += weight * (mesh_.point(mesh_.to(h)) + mesh_.point(mesh_.opposite(h)) - 2 * point);
    total += weight;
    worst = std::min(worst, face.quality());
  });
  if (total == 0) return foothold(vertex);
  // Where the surface is crumpled every vertex is on a crease, and slivers would stay for ever.
  const double firmness = mending_ && worst < poor_quality ? 0.02 : 1;
  const Eigen::Matrix3d resistance = Eigen::Matrix3d::Identity() + firmness * S.cast<double>();
  return walker_.across_faces(anchors_[vertex], point + pull / (2 * total) * resistance.inverse());
}

Foothold SurfaceEditor::relaxed_on_boundary(int vertex) const {
  const Point& point = mesh_.point(vertex);
  const Point ahead = mesh_.edge_vector(mesh_.boundary_leaving(vertex));
  const Point behind = mesh_.edge_vector(mesh_.boundary_reaching(vertex));
  if (ahead.normalized().dot(behind.normalized()) < corner_cosine) return foothold(vertex);
  return walker_.along_boundary(anchors_[vertex], point + (ahead - behind) / 2);
}

bool SurfaceEditor::move(int vertex, const Foothold& place, double least_quality) {
  if (!may_move(vertex, place.point, least_quality)) return false;
  mesh_.move(vertex, place.point);
  anchors_[vertex] = place.halfedge;
  return true;
}

void SurfaceEditor::relax(int vertex, const Eigen::Matrix3f& S) {
  move(vertex,
       mesh_.is_boundary_vertex(vertex) ? relaxed_on_boundary(vertex) : relaxed_inside(vertex, S),
       poor_quality);
}

}  // namespace morphvq
