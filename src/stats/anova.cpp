#include "morphvq/stats/anova.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/base/double_products.hpp"
#include "morphvq/stats/labels.hpp"
#include "morphvq/stats/pca.hpp"
#include "morphvq/stats/permutations.hpp"

namespace morphvq {
namespace {

/// Sums of squares below this share of what they came from are rounding errors.
constexpr double lost_share = 1e-18;

/// The independent units of a test: means of rows, centred within blocks of units.
struct Stratum {
  Indices unit;   ///< Of each row.
  Indices block;  ///< Of each unit.

  [[nodiscard]] MatrixD reduce(const MatrixD& rows) const {
    return centred_by(block, means_by(unit, rows));
  }
  [[nodiscard]] int df() const { return static_cast<int>(block.size()) - label_count(block); }
};

Stratum free_stratum(const Indices& units) {
  Stratum stratum{labels_of(units), {}};
  stratum.block.assign(label_count(stratum.unit), 0);
  return stratum;
}

Stratum stratum_within(const Indices& units, const Indices& individual) {
  Stratum stratum = free_stratum(units);
  const Indices blocks = labels_of(individual);
  for (std::size_t row = 0; row < blocks.size(); ++row) {
    stratum.block[stratum.unit[row]] = blocks[row];
  }
  return stratum;
}

Stratum make_stratum(const AnovaModel& model, int term, ErrorStratum kind) {
  const Indices rows = first_indices(std::ssize(model.individual));
  switch (kind) {
    case ErrorStratum::replicates:
      return free_stratum(model.terms[term].replicates);
    case ErrorStratum::individuals:
      return free_stratum(model.individual);
    case ErrorStratum::cells:
      return free_stratum(model.cell);
    case ErrorStratum::cells_within_individuals:
      return stratum_within(model.cell, model.individual);
    case ErrorStratum::rows_within_individuals:
      return stratum_within(rows, model.individual);
    default:
      return free_stratum(rows);
  }
}

/// Orthonormal rows that span the terms added so far, within a stratum.
class SequentialBasis {
 public:
  explicit SequentialBasis(const Stratum& stratum)
      : stratum_(stratum), rows_(0, std::ssize(stratum.block)) {}

  /// Returns the term's degrees of freedom.
  int add(const AnovaTerm& term) {
    const MatrixD columns = stratum_.reduce(term.columns).transpose();
    const int before = size();
    Index count = before;
    rows_.conservativeResize(count + columns.rows(), Eigen::NoChange);
    for (Index c = 0; c < columns.rows(); ++c) {
      MatrixD column = columns.row(c);
      // The second pass removes the rounding errors of the first.
      for (int pass = 0; pass < 2; ++pass) {
        column -= times(times_transposed(column, rows_.topRows(count)), rows_.topRows(count));
      }
      if (column.squaredNorm() > lost_share * term.columns.col(c).squaredNorm()) {
        rows_.row(count++) = column / column.norm();
      }
    }
    rows_.conservativeResize(count, Eigen::NoChange);
    return size() - before;
  }

  /// Adds the first terms of a model, and returns the degrees of freedom of the last of them.
  int add_through(const AnovaModel& model, int last) {
    int df = 0;
    for (int term = 0; term <= last; ++term) df = add(model.terms[term]);
    return df;
  }

  [[nodiscard]] const MatrixD& rows() const { return rows_; }
  [[nodiscard]] int size() const { return static_cast<int>(rows_.rows()); }
  [[nodiscard]] int error_df() const { return stratum_.df() - size(); }

 private:
  const Stratum& stratum_;
  MatrixD rows_;
};

bool varies_mostly_within_individuals(const AnovaModel& model, int term) {
  const Stratum rows = make_stratum(model, term, ErrorStratum::rows);
  SequentialBasis basis(rows);
  const int df = basis.add_through(model, term);
  const MatrixD own = basis.rows().bottomRows(df).transpose();
  return centred_by(labels_of(model.individual), own).squaredNorm() > df / 2.0;
}

/// From the coarsest units to the finest that may still count as replicates.
std::vector<ErrorStratum> candidate_strata(const AnovaModel& model, int term) {
  using enum ErrorStratum;
  if (!model.terms[term].replicates.empty()) return {replicates};
  if (distinct_labels(model.individual).size() == model.individual.size()) return {rows};
  if (varies_mostly_within_individuals(model, term)) {
    return {cells_within_individuals, rows_within_individuals};
  }
  if (model.terms[term].names_individuals) return {cells, rows};
  return {individuals};
}

std::optional<ErrorStratum> error_stratum(const AnovaModel& model, int term) {
  for (const ErrorStratum kind : candidate_strata(model, term)) {
    const Stratum stratum = make_stratum(model, term, kind);
    SequentialBasis basis(stratum);
    if (basis.add_through(model, term) > 0 && basis.error_df() > 0) return kind;
  }
  return std::nullopt;
}

/// Whether a later term is tested on the same units, and so must be taken out of the error too.
bool shares_error(const AnovaModel& model, int term, ErrorStratum kind, int later) {
  using enum ErrorStratum;
  if (model.terms[later].replicates != model.terms[term].replicates) return false;
  const std::optional<ErrorStratum> other = error_stratum(model, later);
  return other == kind || (kind == cells && other == cells_within_individuals) ||
         (kind == rows && other == rows_within_individuals);
}

/// (arrangements, rows of the basis): the sum of squares of the permuted residuals along each row.
/// The basis is permuted instead, so that many arrangements make one product.
MatrixD permuted_squares(const MatrixD& basis, const MatrixD& residuals,
                         const RowPermutations& shuffles, int arrangements) {
  constexpr Index rows_a_batch = 256;
  const Index size = basis.rows();
  const Index batch = std::max<Index>(1, rows_a_batch / size);
  MatrixD squares(arrangements, size);
  for (Index first = 0; first < arrangements; first += batch) {
    const Index count = std::min(batch, arrangements - first);
    MatrixD stacked(count * size, basis.cols());
    for (Index k = 0; k < count; ++k) {
      const Indices order = shuffles(static_cast<int>(first + k));
      for (Index r = 0; r < size; ++r) {
        for (Index i = 0; i < basis.cols(); ++i) stacked(k * size + r, order[i]) = basis(r, i);
      }
    }
    Eigen::Map<VectorD>(&squares(first, 0), count * size) =
        times(stacked, residuals).rowwise().squaredNorm();
  }
  return squares;
}

double effect_size(const VectorD& f) {
  const VectorD logs = f.cwiseMax(lost_share).array().log();
  const VectorD deviations = logs.array() - logs.mean();
  const double sd = deviations.norm() / std::sqrt(f.size());
  constexpr double rounding = 1e-9;
  return sd > rounding ? deviations[0] / sd : 0;
}

}  // namespace

std::vector<SumOfSquares> sums_of_squares(const AnovaModel& model, const MatrixD& response) {
  const Stratum rows = make_stratum(model, 0, ErrorStratum::rows);
  SequentialBasis basis(rows);
  MatrixD residuals = rows.reduce(response);
  std::vector<SumOfSquares> sums;
  for (const AnovaTerm& term : model.terms) {
    const int df = basis.add(term);
    const MatrixD effects = times(basis.rows().bottomRows(df), residuals);
    residuals -= transposed_times(basis.rows().bottomRows(df), effects);
    sums.push_back({df, effects.squaredNorm()});
  }
  sums.push_back({basis.error_df(), residuals.squaredNorm()});
  return sums;
}

std::optional<TermTest> test_term(const AnovaModel& model, int term, const MatrixD& response,
                                  int permutations, std::uint64_t seed) {
  const std::optional<ErrorStratum> kind = error_stratum(model, term);
  if (!kind) return std::nullopt;
  const Stratum stratum = make_stratum(model, term, *kind);
  SequentialBasis basis(stratum);
  const int df = basis.add_through(model, term);
  const int before = basis.size() - df;
  for (int later = term + 1; later < std::ssize(model.terms); ++later) {
    if (shares_error(model, term, *kind, later)) basis.add(model.terms[later]);
  }

  MatrixD residuals = stratum.reduce(response);
  const MatrixViewD earlier = basis.rows().topRows(before);
  residuals -= transposed_times(earlier, times(earlier, residuals));
  const double total = residuals.squaredNorm();
  if (total <= lost_share * response.squaredNorm()) return std::nullopt;
  if (residuals.cols() > 2 * residuals.rows()) residuals = principal_components(residuals).scores;

  const MatrixD squares =
      permuted_squares(basis.rows(), residuals,
                       {stratum.block, RowPermutations::Blocks::stay, seed}, permutations + 1);
  constexpr double perfect_fit = 1e-12;
  const Eigen::ArrayXd errors = (total - squares.rowwise().sum().array()).max(perfect_fit * total);
  const VectorD f = squares.middleCols(before, df).rowwise().sum().array() / errors *
                    (static_cast<double>(basis.error_df()) / df);
  return TermTest{*kind, basis.error_df(), f[0], effect_size(f), permutation_test(f).p};
}

}  // namespace morphvq
