#include "morphvq/mesh/vector_heat.hpp"

#include <Eigen/SparseCholesky>
#include <cassert>
#include <stdexcept>

#include "morphvq/mesh/laplacian.hpp"

namespace morphvq {
namespace {

/// One real number a source, and one tangent a source as columns of real and imaginary parts.
using RealBatch = Eigen::Array<double, VectorHeat::batch_size, 1>;
using TangentBatch = Eigen::Array<double, VectorHeat::batch_size, 2>;

RealBatch times(double factor, const RealBatch& x) { return factor * x; }
[[gnu::always_inline]] inline TangentBatch times(Tangent factor, const TangentBatch& x) {
  TangentBatch product;
  product.col(0) = factor.real() * x.col(0) - factor.imag() * x.col(1);
  product.col(1) = factor.real() * x.col(1) + factor.imag() * x.col(0);
  return product;
}

/// A Hermitian positive definite matrix. Eigen would read its factor once for each source.
template <class Scalar, class Batch>
class BatchSolver {
 public:
  explicit BatchSolver(const Eigen::SparseMatrix<Scalar>& A) : factors_(A) {
    if (factors_.info() != Eigen::Success) {
      throw std::runtime_error("the vector heat method could not factorise a mesh's Laplacian");
    }
    inverse_diagonal_ = factors_.vectorD().real().cwiseInverse();
  }

  void solve(std::vector<Batch>& values) const {
    using Entry = typename Eigen::SparseMatrix<Scalar>::InnerIterator;
    const Eigen::SparseMatrix<Scalar>& L = factors_.matrixL().nestedExpression();
    const auto& vertex_of = factors_.permutationPinv().indices();
    for (Index j = 0; j < L.cols(); ++j) {
      const Batch x = values[vertex_of[j]];
      // Heat starts at a few vertices, so most of this sweep is zeros.
      if ((x == 0).all()) continue;
      for (Entry l(L, j); l; ++l) values[vertex_of[l.row()]] -= times(l.value(), x);
    }
    for (Index j = L.cols() - 1; j >= 0; --j) {
      Batch x = values[vertex_of[j]] * inverse_diagonal_[j];
      for (Entry l(L, j); l; ++l) {
        x -= times(Eigen::numext::conj(l.value()), values[vertex_of[l.row()]]);
      }
      values[vertex_of[j]] = x;
    }
  }

 private:
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<Scalar>> factors_;
  VectorD inverse_diagonal_;
};

struct HeatEdge {
  int tail;
  int head;
  double weight;
  Tangent outward;   ///< Tail to head, in the tail's frame.
  Tangent backward;  ///< Head to tail, in the head's frame.
};

std::vector<HeatEdge> heat_edges(const TriangleMesh& mesh, const TangentFrames& frames) {
  // A negative weight, at an edge that is not Delaunay, could turn the faint far heat round.
  constexpr double least_weight = 1e-3;
  const Eigen::SparseMatrix<double> L = cotan_laplacian(mesh);
  std::vector<HeatEdge> edges;
  for (int tail = 0; tail < L.cols(); ++tail) {
    for (Eigen::SparseMatrix<double>::InnerIterator entry(L, tail); entry; ++entry) {
      const int head = static_cast<int>(entry.row());
      if (head <= tail) continue;
      const Point offset = mesh.vertices.row(head) - mesh.vertices.row(tail);
      edges.push_back({tail, head, std::max(-entry.value(), least_weight),
                       frames.flatten(tail, offset), frames.flatten(head, -offset)});
    }
  }
  return edges;
}

/// The lower triangle of diag(shift) + a Laplacian whose edges carry values by transport(edge).
template <class Scalar>
Eigen::SparseMatrix<Scalar> shifted_laplacian(const std::vector<HeatEdge>& edges,
                                              const VectorD& shift, const auto& transport) {
  std::vector<Eigen::Triplet<Scalar>> entries;
  entries.reserve(shift.size() + 3 * edges.size());
  for (int v = 0; v < shift.size(); ++v) entries.emplace_back(v, v, shift[v]);
  for (const HeatEdge& edge : edges) {
    entries.emplace_back(edge.tail, edge.tail, edge.weight);
    entries.emplace_back(edge.head, edge.head, edge.weight);
    entries.emplace_back(edge.head, edge.tail, -edge.weight * transport(edge));
  }
  Eigen::SparseMatrix<Scalar> A(shift.size(), shift.size());
  A.setFromTriplets(entries.begin(), entries.end());
  return A;
}

/// One backward Euler step, for the time of an edge's length squared.
Eigen::SparseMatrix<Tangent> diffusion_matrix(const std::vector<HeatEdge>& edges,
                                              const VectorD& mass) {
  double total_length = 0;
  for (const HeatEdge& edge : edges) total_length += std::abs(edge.outward);
  const double time = std::pow(total_length / static_cast<double>(edges.size()), 2);
  return shifted_laplacian<Tangent>(edges, mass / time, [](const HeatEdge& edge) {
    return edge_transport(edge.outward, edge.backward);
  });
}

/// Pinned at one vertex, since a divergence sums to zero and only differences matter.
Eigen::SparseMatrix<double> poisson_matrix(const std::vector<HeatEdge>& edges, Index vertices) {
  return shifted_laplacian<double>(edges, VectorD::Unit(vertices, 0),
                                   [](const HeatEdge&) { return 1.0; });
}

struct Emission {
  int vertex;
  Tangent vector;
};

/// −∇δ at each source: the gradients of its neighbours' hat functions, summed over its faces.
std::vector<std::vector<Emission>> outward_emissions(const TriangleMesh& mesh,
                                                     const TangentFrames& frames) {
  std::vector<std::vector<Emission>> emissions(mesh.vertices.rows());
  for (const auto face : mesh.faces.rowwise()) {
    for (int corner = 0; corner < 3; ++corner) {
      const int source = face[corner];
      const auto towards = [&](int from, int to) {
        return frames.flatten(from, mesh.vertices.row(to) - mesh.vertices.row(from));
      };
      const auto emit = [&](int vertex, Tangent at_source) {
        const Tangent carry = edge_transport(towards(source, vertex), towards(vertex, source));
        emissions[source].push_back({vertex, carry * at_source});
      };
      const int next = face[(corner + 1) % 3];
      const int previous = face[(corner + 2) % 3];
      emit(next, Tangent(0, -1) * towards(source, previous));
      emit(previous, Tangent(0, 1) * towards(source, next));
    }
  }
  return emissions;
}

Tangent entry_of(const TangentBatch& batch, Index source) {
  return {batch(source, 0), batch(source, 1)};
}

void keep_directions(std::vector<TangentBatch>& field) {
  constexpr double tiny = 1e-300;
  for (TangentBatch& batch : field) {
    // Scaled first, since the squares of faint heat would underflow.
    batch.colwise() *= RealBatch(1 / (batch.col(0).abs() + batch.col(1).abs() + tiny));
    batch.colwise() *= RealBatch((batch.col(0).square() + batch.col(1).square() + tiny).rsqrt());
  }
}

}  // namespace

struct VectorHeat::Operators {
  Operators(const TriangleMesh& mesh, const TangentFrames& frames)
      : edges(heat_edges(mesh, frames)),
        emissions(outward_emissions(mesh, frames)),
        diffusion(diffusion_matrix(edges, lumped_mass(mesh))),
        poisson(poisson_matrix(edges, mesh.vertices.rows())) {}

  /// The functions whose differences along the edges best fit the fields. A field is zero at its
  /// source, so there an edge takes its other end's value in place of the mean.
  [[nodiscard]] std::vector<RealBatch> integrate(const std::vector<TangentBatch>& field,
                                                 std::span<const int> sources) const {
    const auto along = [&](int vertex, Tangent edge) -> RealBatch {
      return field[vertex].col(0) * edge.real() + field[vertex].col(1) * edge.imag();
    };
    std::vector<RealBatch> values(field.size(), RealBatch::Zero());
    for (const HeatEdge& edge : edges) {
      RealBatch flow =
          edge.weight / 2 * (along(edge.tail, edge.outward) - along(edge.head, edge.backward));
      for (Index s = 0; s < std::ssize(sources); ++s) {
        if (sources[s] == edge.tail || sources[s] == edge.head) flow[s] *= 2;
      }
      values[edge.head] += flow;
      values[edge.tail] -= flow;
    }
    poisson.solve(values);
    return values;
  }

  std::vector<HeatEdge> edges;
  std::vector<std::vector<Emission>> emissions;
  BatchSolver<Tangent, TangentBatch> diffusion;
  BatchSolver<double, RealBatch> poisson;
};

VectorHeat::VectorHeat(const TriangleMesh& mesh, const TangentFrames& frames)
    : operators_(std::make_unique<Operators>(mesh, frames)) {}

VectorHeat::~VectorHeat() = default;

std::vector<LogMap> VectorHeat::log_maps(std::span<const int> sources) const {
  assert(sources.size() <= batch_size);
  const Index vertices = std::ssize(operators_->emissions);
  std::vector<TangentBatch> parallel(vertices, TangentBatch::Zero());
  std::vector<TangentBatch> radial = parallel;
  for (Index s = 0; s < std::ssize(sources); ++s) {
    parallel[sources[s]](s, 0) = 1;
    for (const Emission& emission : operators_->emissions[sources[s]]) {
      radial[emission.vertex](s, 0) += emission.vector.real();
      radial[emission.vertex](s, 1) += emission.vector.imag();
    }
  }
  for (std::vector<TangentBatch>* field : {&parallel, &radial}) {
    operators_->diffusion.solve(*field);
    keep_directions(*field);
  }
  for (Index s = 0; s < std::ssize(sources); ++s) radial[sources[s]].row(s) = 0;
  const std::vector<RealBatch> potential = operators_->integrate(radial, sources);

  std::vector<LogMap> maps(sources.size());
  for (LogMap& map : maps) map = {Eigen::VectorXcd(vertices), Eigen::VectorXcd(vertices)};
  for (Index v = 0; v < vertices; ++v) {
    for (Index s = 0; s < std::ssize(sources); ++s) {
      const double distance = std::max(potential[v][s] - potential[sources[s]][s], 0.0);
      const Tangent to_source = std::conj(entry_of(parallel[v], s));
      maps[s].transports[v] = to_source;
      maps[s].positions[v] = distance * entry_of(radial[v], s) * to_source;
    }
  }
  return maps;
}

}  // namespace morphvq
