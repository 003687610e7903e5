#pragma once
#include <vector>

#include "connectivity.hpp"

namespace morphvq {

/// An oriented manifold that can be edited, with halfedges numbered as in connectivity.hpp.
///
/// Each hole is closed by a fan of ghost faces round a ghost vertex, so every halfedge has a twin
/// and no edit has a special case at the boundary. The input's vertices and faces keep their
/// numbers. Edits append, or leave dead entries behind.
class HalfedgeMesh {
 public:
  explicit HalfedgeMesh(const TriangleMesh& mesh);

  /// The live real faces, over all vertex slots, used or not.
  [[nodiscard]] TriangleMesh triangles() const;

  [[nodiscard]] int vertex_count() const { return vertex_count_; }
  [[nodiscard]] int vertex_slots() const { return static_cast<int>(vertices_.size()); }
  [[nodiscard]] int halfedge_slots() const { return static_cast<int>(origin_.size()); }

  [[nodiscard]] int from(int h) const { return origin_[h]; }
  [[nodiscard]] int to(int h) const { return origin_[next_halfedge(h)]; }
  [[nodiscard]] int opposite(int h) const { return origin_[previous_halfedge(h)]; }
  [[nodiscard]] int twin(int h) const { return twin_[h]; }
  [[nodiscard]] int outgoing(int vertex) const { return vertices_[vertex].outgoing; }
  /// The next halfedge anticlockwise among those that leave from(h).
  [[nodiscard]] int turn(int h) const { return twin_[previous_halfedge(h)]; }

  [[nodiscard]] const Point& point(int vertex) const { return vertices_[vertex].point; }
  void move(int vertex, const Point& point) { vertices_[vertex].point = point; }
  [[nodiscard]] Point edge_vector(int h) const { return point(to(h)) - point(from(h)); }
  /// Counts a ghost among the neighbours.
  [[nodiscard]] int valence(int vertex) const { return vertices_[vertex].valence; }

  /// Neither dead nor a ghost.
  [[nodiscard]] bool is_real_vertex(int vertex) const { return vertices_[vertex].real; }
  [[nodiscard]] bool in_real_face(int h) const { return real_face_[h / 3] != 0; }
  [[nodiscard]] bool is_boundary_vertex(int vertex) const { return vertices_[vertex].boundary; }
  [[nodiscard]] bool is_boundary_edge(int h) const {
    return in_real_face(h) != in_real_face(twin(h));
  }
  /// True for exactly one halfedge of each real edge, which lies in a real face.
  [[nodiscard]] bool names_edge(int h) const {
    return in_real_face(h) && (h < twin(h) || !in_real_face(twin(h)));
  }
  /// The boundary halfedges in real faces that leave and reach a boundary vertex.
  [[nodiscard]] int boundary_leaving(int vertex) const;
  [[nodiscard]] int boundary_reaching(int vertex) const;

  /// Calls visit(h) for each halfedge that leaves the vertex.
  void around(int vertex, auto&& visit) const {
    const int first = outgoing(vertex);
    int h = first;
    do {
      visit(h);
      h = turn(h);
    } while (h != first);
  }

  /// Adds a vertex on the edge, joined to both opposite corners, and returns it.
  int split(int h, const Point& point);

  /// Whether the mesh would stay a manifold of the same topology, with its boundary in place.
  [[nodiscard]] bool can_collapse(int h) const;
  /// Merges from(h) into to(h).
  void collapse(int h);

  [[nodiscard]] bool can_flip(int h) const;
  /// Replaces the edge by the one between its opposite corners.
  void flip(int h);

 private:
  struct Vertex {
    Point point = Point::Zero();
    int outgoing = 0;
    int valence = 0;
    bool real = true;
    bool boundary = false;
  };

  int add_face(int a, int b, int c, bool real);
  void glue(int h, int g);
  void close_hole(int first, const Indices& boundary_into);
  int split_face(int h, int vertex);
  [[nodiscard]] bool are_neighbours(int vertex, int other) const;

  std::vector<Vertex> vertices_;
  Indices origin_;
  Indices twin_;
  std::vector<char> real_face_;
  int vertex_count_ = 0;
};

}  // namespace morphvq
