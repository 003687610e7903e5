#include "support/shapes.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace morphvq {
namespace {

/// Two poles, and between them two pentagons whose corners alternate.
TriangleMesh icosahedron() {
  TriangleMesh mesh{Points(12, 3), Faces(20, 3)};
  mesh.vertices.bottomRows(2) << 0, 0, 1, 0, 0, -1;
  for (int i = 0; i < 10; ++i) {
    const double angle = i * std::numbers::pi / 5;
    const int next = (i + 1) % 10;
    const int after = (i + 2) % 10;
    const bool upper = i % 2 == 0;
    mesh.vertices.row(i) = Point(std::cos(angle), std::sin(angle), upper ? 0.5 : -0.5).normalized();
    mesh.faces.row(i) << i, upper ? next : after, upper ? after : next;
    mesh.faces.row(10 + i) << i, upper ? after : 11, upper ? 10 : after;
  }
  return mesh;
}

TriangleMesh subdivided_sphere(const TriangleMesh& coarse) {
  TriangleMesh fine{coarse.vertices, Faces(4 * coarse.faces.rows(), 3)};
  fine.vertices.conservativeResize(coarse.vertices.rows() + 3 * coarse.faces.rows() / 2, 3);
  std::map<std::pair<int, int>, int> midpoints;
  const auto midpoint = [&](int a, int b) {
    const auto unused = static_cast<int>(coarse.vertices.rows() + midpoints.size());
    const int vertex = midpoints.try_emplace(std::minmax(a, b), unused).first->second;
    fine.vertices.row(vertex) = (coarse.vertices.row(a) + coarse.vertices.row(b)).normalized();
    return vertex;
  };
  for (Index face = 0; face < coarse.faces.rows(); ++face) {
    const int a = coarse.faces(face, 0);
    const int b = coarse.faces(face, 1);
    const int c = coarse.faces(face, 2);
    const int ab = midpoint(a, b);
    const int bc = midpoint(b, c);
    const int ca = midpoint(c, a);
    fine.faces.middleRows(4 * face, 4) << a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca;
  }
  return fine;
}

/// cells² squares on side² vertices at place(i / cells, j / cells). side = cells closes both ways.
TriangleMesh lattice(int cells, int side, auto place) {
  TriangleMesh mesh{Points(side * side, 3), Faces(2 * cells * cells, 3)};
  const auto at = [&](int i, int j) { return j % side * side + i % side; };
  Index face = 0;
  for (int j = 0; j < side; ++j) {
    for (int i = 0; i < side; ++i) {
      mesh.vertices.row(at(i, j)) = place(1.0 * i / cells, 1.0 * j / cells);
      if (i == cells || j == cells) continue;
      mesh.faces.row(face++) << at(i, j), at(i + 1, j), at(i + 1, j + 1);
      mesh.faces.row(face++) << at(i, j), at(i + 1, j + 1), at(i, j + 1);
    }
  }
  return mesh;
}

}  // namespace

TriangleMesh icosphere(int subdivisions) {
  TriangleMesh mesh = icosahedron();
  for (int level = 0; level < subdivisions; ++level) mesh = subdivided_sphere(mesh);
  return mesh;
}

TriangleMesh flat_grid(int cells) {
  return lattice(cells, cells + 1, [](double x, double y) { return Point(x, y, 0); });
}

TriangleMesh torus(double tube_radius, int cells) {
  return lattice(cells, cells, [&](double x, double y) {
    const double u = 2 * std::numbers::pi * x;
    const double v = 2 * std::numbers::pi * y;
    const double radius = 1 + tube_radius * std::cos(v);
    return Point(radius * std::cos(u), radius * std::sin(u), tube_radius * std::sin(v));
  });
}

TriangleMesh joined(const TriangleMesh& first, const TriangleMesh& second) {
  TriangleMesh mesh{Points(first.vertices.rows() + second.vertices.rows(), 3),
                    Faces(first.faces.rows() + second.faces.rows(), 3)};
  mesh.vertices << first.vertices, second.vertices;
  mesh.faces << first.faces, second.faces.array() + static_cast<int>(first.vertices.rows());
  return mesh;
}

}  // namespace morphvq
