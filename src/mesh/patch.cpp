#include "patch.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <tuple>

namespace morphvq {

Patch::Patch(std::vector<Point> rim)
    : rim_size_(static_cast<int>(rim.size())), points_(std::move(rim)) {}

void Patch::add_face(int a, int b, int c) {
  apexes_[{a, b}] = c;
  apexes_[{b, c}] = a;
  apexes_[{c, a}] = b;
}

void Patch::add_polygon(const Indices& corners) {
  if (corners.size() == 3) {
    add_face(corners[0], corners[1], corners[2]);
    return;
  }
  Point sum = Point::Zero();
  for (std::size_t i = 0; i < corners.size(); ++i) {
    sum += points_[corners[i]];
    add_face(corners[i], corners[(i + 1) % corners.size()], point_count());
  }
  points_.emplace_back(sum / static_cast<double>(corners.size()));
}

std::vector<std::array<int, 3>> Patch::faces() const {
  std::vector<std::array<int, 3>> found;
  for (const auto& [edge, apex] : apexes_) {
    if (apex > std::max(edge.first, edge.second)) found.push_back({edge.first, edge.second, apex});
  }
  return found;
}

Point Patch::area_vector_of(const std::array<int, 3>& face) const {
  return (points_[face[1]] - points_[face[0]]).cross(points_[face[2]] - points_[face[0]]) / 2;
}

double Patch::area() const {
  double sum = 0;
  for (const auto& face : faces()) sum += area_vector_of(face).norm();
  return sum;
}

double Patch::rim_edge_length(int first) const {
  return (points_[(first + 1) % rim_size_] - points_[first]).norm();
}

void Patch::refine() {
  constexpr int most_new_points = 300;
  double perimeter = 0;
  for (int i = 0; i < rim_size_; ++i) perimeter += rim_edge_length(i);
  const double longest = std::max(1.5 * perimeter / rim_size_, std::sqrt(area()) / 8);
  std::priority_queue<std::tuple<double, int, int>> queue;
  const auto offer = [&](int a, int b) {
    const double length = (points_[a] - points_[b]).norm();
    if (length > longest) queue.emplace(length, a, b);
  };
  for (const auto& [edge, apex] : apexes_) {
    const auto [a, b] = edge;
    if (a < b && apexes_.contains({b, a})) offer(a, b);
  }
  // Beside one very long rim edge, halving would never end.
  for (int left = std::min(most_new_points, 5 * rim_size_); left > 0 && !queue.empty(); --left) {
    const auto [length, a, b] = queue.top();
    queue.pop();
    const int middle = point_count();
    const Point halfway = (points_[a] + points_[b]) / 2;
    points_.push_back(halfway);
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
      const int apex = apexes_.extract({from, to}).mapped();
      add_face(from, middle, apex);
      add_face(middle, to, apex);
      offer(from, middle);
      offer(middle, apex);
    }
  }
}

/// A point y with normal m shares a sphere with a rim point p with normal n if (p − y)·(n + m) = 0.
/// This solves the mean of those equations for y = point + rise · up, near rim points counting for
/// more and giving m.
double Patch::rise(const Point& point, const Point& up,
                   const std::vector<Point>& rim_normals) const {
  constexpr double damping = 0.1;  // Leaves flat a patch that the normals say nothing about.
  double total = 0;
  double nearest = std::numeric_limits<double>::infinity();
  double mean_gap = 0;
  Point mean_offset = Point::Zero();
  Point mean_normal = Point::Zero();
  for (int i = 0; i < rim_size_; ++i) {
    const Point offset = points_[i] - point;
    const double distance = offset.norm();
    const double weight = rim_edge_length(i) / (distance * distance * distance);
    nearest = std::min(nearest, distance);
    total += weight;
    mean_gap += weight * offset.dot(rim_normals[i]);
    mean_offset += weight * offset;
    mean_normal += weight * rim_normals[i];
  }
  if (!std::isnormal(total)) return 0;
  const Point normal = mean_normal.normalized();
  const double gap = (mean_gap + mean_offset.dot(normal)) / total;
  const double slope = up.dot(mean_normal / total + normal);
  return std::clamp(gap * slope / (slope * slope + damping), -nearest / 2, nearest / 2);
}

void Patch::bulge(const std::vector<Point>& rim_normals) {
  // Moving along one direction cannot fold the patch.
  Point up = Point::Zero();
  for (const auto& face : faces()) up += area_vector_of(face);
  up.normalize();
  for (int i = rim_size_; i < point_count(); ++i) {
    for (int round = 0; round < 2; ++round) points_[i] += rise(points_[i], up, rim_normals) * up;
  }
}

}  // namespace morphvq
