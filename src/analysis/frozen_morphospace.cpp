#include "morphvq/analysis/frozen_morphospace.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/double_products.hpp"
#include "morphvq/stats/labels.hpp"
#include "morphvq/stats/procrustes.hpp"

namespace morphvq {
namespace {

constexpr Index most_leading_components = 200;

std::string frozen_path(const std::string& kind, const char* part) {
  return "projection/" + kind + '/' + part;
}

bool consists_of_points(const std::string& kind) {
  return kind == "dense" || kind == "pseudolandmarks";
}

SpecimenVariables stored_variables(const Store& analysis, int specimen) {
  return analysis.read<SpecimenVariables>(specimen_path(specimen, "variables"));
}

/// What brings the conformal and the area-based variables to a total variance of one each.
VectorD combining_weights(const VectorD& conformal_variances, const VectorD& area_variances) {
  const auto weight = [](double total) { return total > 0 ? 1 / std::sqrt(total) : 1; };
  return Eigen::Vector2d(weight(conformal_variances.sum()), weight(area_variances.sum()));
}

/// Points are yet to be superimposed.
VectorD variables_of_kind(const SpecimenVariables& specimen, const std::string& kind,
                          const VectorD& weights) {
  const auto flat = [](const Matrix& values) -> VectorD {
    return Eigen::Map<const Vector>(values.data(), values.size()).cast<double>();
  };
  if (kind == "conformal") return flat(specimen.conformal_difference);
  if (kind == "area") return flat(specimen.area_difference);
  if (kind == "dense") return flat(specimen.dense_points);
  if (kind == "pseudolandmarks") return flat(specimen.pseudolandmarks);
  VectorD joined(specimen.conformal_difference.size() + specimen.area_difference.size());
  joined << weights[0] * flat(specimen.conformal_difference),
      weights[1] * flat(specimen.area_difference);
  return joined;
}

LeadingScores leading_scores(const Matrix& scores, const Vector& outside) {
  const Index count = std::min(most_leading_components, scores.cols());
  const Vector further = scores.rightCols(scores.cols() - count).rowwise().squaredNorm();
  return {scores.leftCols(count), (further + outside.cwiseAbs2()).cwiseSqrt()};
}

/// The A with scores · A = variables, both being centred, on the root. Duplicates leave components
/// that hold only rounding errors, whose axes are zero or left out.
Matrix axes_behind(const Communicator& comm, const MatrixD& scores, const MatrixD& variables) {
  constexpr double negligible_share = 1e-10;
  MatrixD gram = summed_product(comm, scores, scores);
  const MatrixD products = summed_product(comm, scores, variables);
  if (!comm.is_root()) return {};
  const double ridge = negligible_share * std::max(gram.diagonal().maxCoeff(), negligible_share);
  Index count = gram.rows();
  while (count > 1 && gram(count - 1, count - 1) < ridge) --count;
  gram.diagonal().array() += ridge;
  const MatrixD inverse =
      solve_positive_definite(gram.topLeftCorner(count, count), MatrixD::Identity(count, count));
  return times(inverse, products.topRows(count)).cast<float>();
}

void freeze_morphospace(const OwnMembers& members, const std::string& kind, const MatrixD& scores,
                        const VectorD& weights, const DatasetSink& analysis) {
  const Communicator& comm = members.comm;
  const SpreadRows& spread = members.spread;
  const auto of_all = [&](const auto& mine) -> Matrix {
    return whole_table(comm, mine.template cast<double>(), spread).template cast<float>();
  };
  const LeadingScores leading = leading_scores(scores.cast<float>(), Vector::Zero(scores.rows()));
  analysis.write(frozen_path(kind, "members"),
                 LeadingScores{of_all(leading.scores), of_all(leading.remainders)});
  MatrixD variables = own_rows(
      comm, spread, [&](int i) { return variables_of_kind(members.variables[i], kind, weights); });
  if (consists_of_points(kind)) {
    variables = procrustes_coordinates(std::move(variables), spread.my_reference(), comm);
  }
  analysis.write(frozen_path(kind, "centre"), centre_on_reference(comm, variables, spread));
  analysis.write(frozen_path(kind, "axes"), axes_behind(comm, scores, variables));
}

}  // namespace

FrozenMorphospace::FrozenMorphospace(const Store& analysis, std::string kind)
    : analysis_(analysis),
      kind_(std::move(kind)),
      weights_(combining_weights(analysis.read<VectorD>("components/conformal/variances"),
                                 analysis.read<VectorD>("components/area/variances"))),
      centre_(analysis.read<VectorD>(frozen_path(kind_, "centre"))),
      axes_(analysis.read<Matrix>(frozen_path(kind_, "axes"))),
      component_count_(analysis.read<VectorD>("components/" + kind_ + "/variances").size()),
      members_(analysis.read<LeadingScores>(frozen_path(kind_, "members"))) {}

Matrix FrozenMorphospace::offset_of(const SpecimenVariables& specimen) const {
  MatrixD rows(2, centre_.size());
  rows << centre_.transpose(), variables_of_kind(specimen, kind_, weights_).transpose();
  if (consists_of_points(kind_)) rows = procrustes_coordinates(std::move(rows), {0});
  return (rows.row(1) - centre_.transpose()).cast<float>();
}

ProjectedScores FrozenMorphospace::project(const std::vector<SpecimenVariables>& specimens) const {
  Matrix offsets(specimens.size(), centre_.size());
  for (Index row = 0; row < offsets.rows(); ++row) offsets.row(row) = offset_of(specimens[row]);
  const Matrix along = product_transposed(offsets, axes_);
  ProjectedScores projected{Matrix::Zero(offsets.rows(), component_count_),
                            (offsets - product(along, axes_)).rowwise().norm(),
                            {}};
  projected.scores.leftCols(along.cols()) = along;
  projected.leading = leading_scores(projected.scores, projected.outside);
  return projected;
}

std::vector<Neighbour> FrozenMorphospace::nearest(const SpecimenVariables& specimen,
                                                  int count) const {
  const LeadingScores own = project({specimen}).leading;
  const Vector bounds = ((members_.scores.rowwise() - own.scores.row(0)).rowwise().squaredNorm() +
                         (members_.remainders.array() - own.remainders[0]).square().matrix())
                            .cwiseSqrt();
  Indices candidates = first_indices(bounds.size());
  std::ranges::stable_sort(candidates, {}, [&](int member) { return bounds[member]; });

  const Matrix offset = offset_of(specimen);
  std::vector<Neighbour> found;
  for (const int member : candidates) {
    if (std::ssize(found) == count && bounds[member] >= found.back().distance) break;
    found.push_back({member, (offset_of(stored_variables(analysis_, member)) - offset).norm()});
    std::ranges::stable_sort(found, {}, &Neighbour::distance);
    if (std::ssize(found) > count) found.pop_back();
  }
  return found;
}

void freeze_morphospaces(const OwnMembers& members,
                         const std::vector<PrincipalComponents>& components,
                         const DatasetSink& analysis) {
  const VectorD weights = combining_weights(components[0].variances, components[1].variances);
  for (std::size_t kind = 0; kind < variable_kinds.size(); ++kind) {
    freeze_morphospace(members, variable_kinds.at(kind), components[kind].scores, weights,
                       analysis);
  }
}

}  // namespace morphvq
