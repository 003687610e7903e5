#include "morphvq/pipeline/components.hpp"

#include <cmath>

#include "morphvq/stats/procrustes.hpp"

namespace morphvq {
namespace {

/// A shape difference is a symmetric matrix whose rows are scaled alike in all specimens. Each pair
/// of mirror entries is therefore one variable, which keeps all distances in half the columns.
VectorD folded(const Matrix& difference) {
  const Index size = difference.rows();
  VectorD variables(size * (size + 1) / 2);
  Index next = 0;
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < i; ++j) {
      const double lower = difference(i, j);
      const double upper = difference(j, i);
      variables[next++] = std::copysign(std::sqrt(lower * lower + upper * upper), lower + upper);
    }
    variables[next++] = difference(i, i);
  }
  return variables;
}

VectorD flattened(const Matrix& points) {
  return points.reshaped<Eigen::RowMajor>().cast<double>();
}

}  // namespace

std::vector<PrincipalComponents> shape_components(const OwnMembers& members) {
  const Communicator& comm = members.comm;
  const auto rows_of = [&](Matrix SpecimenVariables::*kind, VectorD (*as_row)(const Matrix&)) {
    return own_rows(comm, members.spread,
                    [&](int i) { return as_row(members.variables[i].*kind); });
  };
  const auto superimposed = [&](Matrix SpecimenVariables::*kind) {
    return procrustes_coordinates(rows_of(kind, flattened), members.spread.my_reference(), comm);
  };
  std::vector<MatrixD> first;
  first.push_back(rows_of(&SpecimenVariables::conformal_difference, folded));
  first.push_back(rows_of(&SpecimenVariables::area_difference, folded));
  auto kinds = principal_components(comm, std::move(first), members.spread);
  std::vector<MatrixD> second;
  second.push_back(join_at_equal_variance(kinds[0], kinds[1]));
  second.push_back(superimposed(&SpecimenVariables::dense_points));
  second.push_back(superimposed(&SpecimenVariables::pseudolandmarks));
  for (auto& kind : principal_components(comm, std::move(second), members.spread)) {
    kinds.push_back(std::move(kind));
  }
  return kinds;
}

}  // namespace morphvq
