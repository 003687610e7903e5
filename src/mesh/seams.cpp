#include "seams.hpp"

#include <array>
#include <cmath>

#include "connectivity.hpp"
#include "morphvq/base/median.hpp"
#include "near_points.hpp"
#include "rims.hpp"

namespace morphvq {
namespace {

/// A vertex in its place on a rim. Places are numbered through all rims.
struct RimPlace {
  int vertex = 0;
  int piece = 0;
  int rim = 0;
  int previous = 0;
  int next = 0;
  double along = 0;  ///< The way from the rim's first place.
  double rim_length = 0;
  double spacing = 0;  ///< The shorter of its two rim edges.
  Point point = Point::Zero();
  Point inward = Point::Zero();  ///< Unit, at right angles to the rim and towards its faces.
};

Point into_face(const TriangleMesh& mesh, int face, const Point& from, const Point& to) {
  Point way = Point::Zero();
  for (const int vertex : mesh.faces.row(face)) way += Point(mesh.vertices.row(vertex)) - from;
  const Point tangent = (to - from).normalized();
  return (way - way.dot(tangent) * tangent).normalized();
}

void append_places(const TriangleMesh& mesh, const Rim& rim, int piece,
                   std::vector<RimPlace>& places) {
  const auto first = static_cast<int>(places.size());
  const auto count = static_cast<int>(rim.vertices.size());
  double along = 0;
  for (int i = 0; i < count; ++i) {
    const int before = (i + count - 1) % count;
    const int after = (i + 1) % count;
    const Point point = mesh.vertices.row(rim.vertices[i]);
    const Point behind = mesh.vertices.row(rim.vertices[before]);
    const Point ahead = mesh.vertices.row(rim.vertices[after]);
    const Point inward = into_face(mesh, rim.faces[before], behind, point) +
                         into_face(mesh, rim.faces[i], point, ahead);
    places.push_back({.vertex = rim.vertices[i],
                      .piece = piece,
                      .rim = first,
                      .previous = first + before,
                      .next = first + after,
                      .along = along,
                      .spacing = std::min((point - behind).norm(), (ahead - point).norm()),
                      .point = point,
                      .inward = inward.normalized()});
    along += (ahead - point).norm();
  }
  for (RimPlace& place : std::span(places).subspan(first)) place.rim_length = along;
}

std::vector<RimPlace> rim_places(const TriangleMesh& mesh, const Stitching& stitching,
                                 double least_piece_area) {
  std::vector<RimPlace> places;
  for (const Rim& rim : find_rims(mesh, stitching.twin)) {
    const int piece = stitching.piece[rim.faces.front()];
    if (stitching.piece_areas[piece] >= least_piece_area) append_places(mesh, rim, piece, places);
  }
  return places;
}

NearPoints index_places(const std::vector<RimPlace>& places) {
  Points points(places.size(), 3);
  for (Index i = 0; i < points.rows(); ++i) points.row(i) = places[i].point;
  return NearPoints(std::move(points));
}

/// Up to 1 where two places are no sides of a gap: they lie on two layers, or on the two rims of
/// one narrow band.
double seam_misfit(const RimPlace& a, const RimPlace& b) {
  const double layered = a.inward.dot(b.inward);
  if (a.piece != b.piece) return layered;
  return std::max(layered, a.inward.dot((b.point - a.point).normalized()));
}

struct SeamStrip {
  std::vector<std::array<int, 3>> faces;
  Indices edges;  ///< The rim edges that it covers, each named by the place where it starts.
  double length = 0;
  double excess_misfit = 0;  ///< Summed over its faces.
};

/// Lays strips between rims that are within `reach` of each other.
class SeamZipper {
 public:
  SeamZipper(std::vector<RimPlace> places, double reach)
      : places_(std::move(places)),
        near_(index_places(places_)),
        reach_(reach),
        shortest_seam_(4 * reach),
        covered_(places_.size()) {}

  /// The strip that begins at a place, if a seam does; otherwise one without faces.
  SeamStrip lay_from(int place) {
    if (covered_[place] || places_[place].rim_length < shortest_seam_) return {};
    const int partner = nearest_across(place);
    if (partner < 0) return {};
    for (const int RimPlace::*onward : {&RimPlace::previous, &RimPlace::next}) {
      SeamStrip strip = zip(place, partner, onward);
      if (strip.length > shortest_seam_ && strip.excess_misfit < 0) return strip;
      for (const int edge : strip.edges) covered_[edge] = false;
    }
    return {};
  }

 private:
  /// The nearest place that is not simply a neighbour along the rim, or −1.
  [[nodiscard]] int nearest_across(int place) const {
    const RimPlace& a = places_[place];
    std::pair nearest(reach_, -1);
    near_.for_each_near(place, reach_, [&](int other, double gap) {
      const RimPlace& b = places_[other];
      const double way = std::abs(a.along - b.along);
      if (a.rim == b.rim && std::min(way, a.rim_length - way) < shortest_seam_) return;
      if (b.rim_length >= shortest_seam_) nearest = std::min(nearest, {gap, other});
    });
    return nearest.second;
  }

  [[nodiscard]] double distance(int a, int b) const {
    return (places_[a].point - places_[b].point).norm();
  }

  /// Each face advances along whichever rim leaves the shorter rung.
  SeamStrip zip(int a, int b, const int RimPlace::*onward) {
    constexpr double tolerated_misfit = 0.3;
    // Without this, two layers would be followed all the way round from every place in turn.
    constexpr double hopeless_misfit = 30;
    SeamStrip strip;
    while (strip.excess_misfit < hopeless_misfit) {
      const int next_a = places_[a].next;
      const int next_b = places_[b].*onward;
      const int edge_b = onward == &RimPlace::next ? b : next_b;
      const double rung_a = covered_[a] ? reach_ : distance(next_a, b);
      const double rung_b = covered_[edge_b] ? reach_ : distance(a, next_b);
      if (std::min(rung_a, rung_b) >= reach_) break;
      const bool along_a = rung_a < rung_b;
      strip.faces.push_back(
          {places_[b].vertex, places_[along_a ? next_a : next_b].vertex, places_[a].vertex});
      strip.edges.push_back(along_a ? a : edge_b);
      covered_[strip.edges.back()] = true;
      strip.excess_misfit += seam_misfit(places_[a], places_[b]) - tolerated_misfit;
      if (along_a) {
        strip.length += distance(std::exchange(a, next_a), next_a);
      } else {
        b = next_b;
      }
    }
    return strip;
  }

  std::vector<RimPlace> places_;
  NearPoints near_;
  double reach_;
  double shortest_seam_;  ///< Rims that only cross, or part again, give shorter strips.
  std::vector<bool> covered_;
};

}  // namespace

int weld_seams(TriangleMesh& mesh, const Stitching& stitching) {
  constexpr double widest_gap = 0.2;  // Of the spacing.
  constexpr double layered_cosine = 0.9;
  const std::vector<RimPlace> places = rim_places(mesh, stitching, 0);
  const NearPoints near = index_places(places);
  Indices merged_into(mesh.vertices.rows());
  std::iota(merged_into.begin(), merged_into.end(), 0);
  const auto survivor = [&](int vertex) {
    while (merged_into[vertex] != vertex) {
      merged_into[vertex] = merged_into[merged_into[vertex]];
      vertex = merged_into[vertex];
    }
    return vertex;
  };
  int merged = 0;
  for (int i = 0; i < std::ssize(places); ++i) {
    near.for_each_near(i, widest_gap * places[i].spacing, [&](int j, double gap) {
      if (gap > widest_gap * places[j].spacing) return;
      if (places[i].inward.dot(places[j].inward) > layered_cosine) return;
      const auto [kept, gone] =
          std::minmax({survivor(places[i].vertex), survivor(places[j].vertex)});
      merged_into[gone] = kept;
      merged += kept != gone ? 1 : 0;
    });
  }
  for (int& vertex : std::span(mesh.faces.data(), mesh.faces.size())) vertex = survivor(vertex);
  return merged;
}

int bridge_seams(TriangleMesh& mesh, const Stitching& stitching) {
  const double area = std::reduce(stitching.piece_areas.begin(), stitching.piece_areas.end());
  std::vector<RimPlace> places = rim_places(mesh, stitching, area / 100);
  if (places.empty()) return 0;
  std::vector<double> spacings(places.size());
  std::ranges::transform(places, spacings.begin(), &RimPlace::spacing);
  const double reach =
      std::clamp(4 * median(spacings), 0.02 * std::sqrt(area), 0.15 * std::sqrt(area));

  SeamZipper zipper(std::move(places), reach);
  int strips = 0;
  std::vector<std::array<int, 3>> faces;
  for (int place = 0; place < std::ssize(spacings); ++place) {
    const SeamStrip strip = zipper.lay_from(place);
    faces.insert(faces.end(), strip.faces.begin(), strip.faces.end());
    strips += strip.faces.empty() ? 0 : 1;
  }
  append_faces(mesh, faces);
  return strips;
}

}  // namespace morphvq
