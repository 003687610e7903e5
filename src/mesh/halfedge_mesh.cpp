#include "halfedge_mesh.hpp"

#include <algorithm>
#include <stdexcept>

namespace morphvq {

HalfedgeMesh::HalfedgeMesh(const TriangleMesh& mesh)
    : vertices_(mesh.vertices.rows()),
      origin_(mesh.faces.data(), mesh.faces.data() + mesh.faces.size()),
      twin_(origin_.size(), no_twin),
      real_face_(mesh.faces.rows(), 1),
      vertex_count_(vertex_slots()) {
  for (int vertex = 0; vertex < vertex_count_; ++vertex) move(vertex, mesh.vertices.row(vertex));
  constexpr const char* unrepaired = "the mesh is not an oriented manifold: repair it first";
  Indices boundary_into(vertex_count_, no_twin);
  for_each_edge(mesh, [&](std::span<int> edge) {
    if (edge.size() == 2 && from(edge[0]) == to(edge[1])) {
      glue(edge[0], edge[1]);
    } else if (edge.size() == 1 && boundary_into[to(edge[0])] == no_twin) {
      boundary_into[to(edge[0])] = edge[0];
    } else {
      throw std::invalid_argument(unrepaired);
    }
  });
  for (const int h : boundary_into) {
    if (h != no_twin && twin(h) == no_twin) close_hole(h, boundary_into);
  }
  for (int h = 0; h < halfedge_slots(); ++h) {
    vertices_[from(h)].outgoing = h;
    ++vertices_[from(h)].valence;
  }
  for (int vertex = 0; vertex < vertex_count_; ++vertex) {
    int fan = 0;
    around(vertex, [&](int) { ++fan; });
    if (fan != valence(vertex)) throw std::invalid_argument(unrepaired);
  }
}

void HalfedgeMesh::close_hole(int first, const Indices& boundary_into) {
  const int ghost = vertex_slots();
  vertices_.push_back({.real = false});
  const int begin = halfedge_slots();
  for (int h = first; twin(h) == no_twin; h = boundary_into[from(h)]) {
    vertices_[from(h)].boundary = true;
    glue(h, add_face(to(h), from(h), ghost, false));
  }
  const int end = halfedge_slots();
  for (int h = begin; h < end; h += 3) glue(h + 1, (h + 3 < end ? h + 3 : begin) + 2);
}

TriangleMesh HalfedgeMesh::triangles() const {
  TriangleMesh mesh{Points(vertex_slots(), 3), Faces(std::ranges::count(real_face_, 1), 3)};
  for (int vertex = 0; vertex < vertex_slots(); ++vertex) mesh.vertices.row(vertex) = point(vertex);
  int* corner = mesh.faces.data();
  for (int h = 0; h < halfedge_slots(); ++h) {
    if (in_real_face(h)) *corner++ = from(h);
  }
  return mesh;
}

int HalfedgeMesh::boundary_leaving(int vertex) const {
  int h = outgoing(vertex);
  while (!in_real_face(h) || in_real_face(twin(h))) h = turn(h);
  return h;
}

int HalfedgeMesh::boundary_reaching(int vertex) const {
  const int towards_ghost = next_halfedge(twin(boundary_leaving(vertex)));
  return twin(next_halfedge(twin(towards_ghost)));
}

int HalfedgeMesh::add_face(int a, int b, int c, bool real) {
  const int h = halfedge_slots();
  origin_.insert(origin_.end(), {a, b, c});
  twin_.resize(origin_.size(), no_twin);
  real_face_.push_back(static_cast<char>(real));
  return h;
}

void HalfedgeMesh::glue(int h, int g) {
  twin_[h] = g;
  twin_[g] = h;
}

/// Shortens h to end at `vertex`, and returns the halfedge of the new face that continues it.
int HalfedgeMesh::split_face(int h, int vertex) {
  const int next = next_halfedge(h);
  const int rest = add_face(vertex, to(h), opposite(h), in_real_face(h));
  vertices_[to(h)].outgoing = rest + 1;
  ++vertices_[opposite(h)].valence;
  origin_[next] = vertex;
  glue(rest + 1, twin(next));
  glue(rest + 2, next);
  return rest;
}

int HalfedgeMesh::split(int h, const Point& point) {
  const int g = twin(h);
  const int vertex = vertex_slots();
  vertices_.push_back({.point = point,
                       .outgoing = next_halfedge(h),
                       .valence = 4,
                       .boundary = is_boundary_edge(h)});
  ++vertex_count_;
  glue(g, split_face(h, vertex));
  glue(h, split_face(g, vertex));
  return vertex;
}

bool HalfedgeMesh::are_neighbours(int vertex, int other) const {
  bool found = false;
  around(vertex, [&](int h) { found |= to(h) == other; });
  return found;
}

bool HalfedgeMesh::can_collapse(int h) const {
  if (is_boundary_vertex(from(h)) && !is_boundary_edge(h)) return false;
  const int left = opposite(h);
  const int right = opposite(twin(h));
  if (valence(left) == 3 || valence(right) == 3) return false;
  // The link condition: the ends share no neighbour but the two opposite corners.
  for (int g = turn(turn(h)); to(g) != right; g = turn(g)) {
    if (are_neighbours(to(h), to(g))) return false;
  }
  return true;
}

void HalfedgeMesh::collapse(int h) {
  const int removed = from(h);
  const int kept = to(h);
  around(removed, [&](int g) { origin_[g] = kept; });
  for (const int side : {h, twin(h)}) {
    const int from_apex = twin(next_halfedge(side));
    const int to_apex = twin(previous_halfedge(side));
    glue(from_apex, to_apex);
    vertices_[from(from_apex)].outgoing = from_apex;
    --vertices_[from(from_apex)].valence;
    vertices_[kept].outgoing = to_apex;
    real_face_[side / 3] = 0;
  }
  vertices_[kept].valence += valence(removed) - 4;
  vertices_[removed].real = false;
  --vertex_count_;
}

bool HalfedgeMesh::can_flip(int h) const {
  return in_real_face(h) && in_real_face(twin(h)) &&
         !are_neighbours(opposite(h), opposite(twin(h)));
}

void HalfedgeMesh::flip(int h) {
  // In each face (a, b, c), the corner b gives way to the other face's apex. The halfedge that ran
  // from a to b takes over an outer edge of the other face, and the next becomes the diagonal.
  const int g = twin(h);
  const int h_next = next_halfedge(h);
  const int g_next = next_halfedge(g);
  const int h_outer = twin(h_next);
  const int g_outer = twin(g_next);
  origin_[h_next] = opposite(g);
  origin_[g_next] = opposite(h);
  glue(h, g_outer);
  glue(g, h_outer);
  glue(h_next, g_next);
  for (const int side : {h, g}) {
    vertices_[from(side)].outgoing = side;
    --vertices_[from(side)].valence;
    ++vertices_[opposite(side)].valence;
  }
}

}  // namespace morphvq
