#include "morphvq/stats/anova.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/double_products.hpp"
#include "morphvq/stats/group_products.hpp"
#include "morphvq/stats/labels.hpp"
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

/// What is left of some rows beside orthonormal ones.
MatrixD outside(MatrixD rows, const MatrixViewD& basis) {
  // The second pass removes the rounding errors of the first.
  for (int pass = 0; pass < 2; ++pass) rows -= times(times_transposed(rows, basis), basis);
  return rows;
}

/// Orthonormal rows that span the terms added so far, within a stratum.
class SequentialBasis {
 public:
  explicit SequentialBasis(const Stratum& stratum)
      : stratum_(stratum), rows_(0, std::ssize(stratum.block)) {}

  /// Returns the term's degrees of freedom.
  int add(const AnovaTerm& term) {
    constexpr Index block_size = 32;
    MatrixD columns = indicators(term.levels, label_count(term.levels));
    if (term.covariate.size() > 0) columns.array().colwise() *= term.covariate.array();
    const VectorD least_squares = lost_share * columns.colwise().squaredNorm();
    const MatrixD reduced = stratum_.reduce(columns).transpose();
    const int before = size();
    Index count = before;
    rows_.conservativeResize(count + reduced.rows(), Eigen::NoChange);
    for (Index first = 0; first < reduced.rows(); first += block_size) {
      const Index earlier = count;
      const MatrixD block =
          outside(reduced.middleRows(first, std::min(block_size, reduced.rows() - first)),
                  rows_.topRows(earlier));
      for (Index c = 0; c < block.rows(); ++c) {
        const MatrixD column = outside(block.row(c), rows_.middleRows(earlier, count - earlier));
        if (column.squaredNorm() > least_squares[first + c]) {
          rows_.row(count++) = column / column.norm();
        }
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

/// Under each arrangement of the residuals, their sums of squares along a basis.
struct ExplainedSquares {
  VectorD by_term;
  VectorD by_model;
};

/// The basis is permuted instead of the residuals, so that many arrangements make one product.
/// The term has `df` of its rows, from `before` on.
ExplainedSquares squares_along_basis(const MatrixD& basis, Index before, Index df,
                                     const MatrixD& residuals, const RowPermutations& shuffles,
                                     int arrangements) {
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
  return {squares.middleCols(before, df).rowwise().sum(), squares.rowwise().sum()};
}

/// The same as tr(H R Rᵀ), for the projection H, which costs no more for a larger basis.
ExplainedSquares squares_by_projection(const MatrixD& basis, Index before, Index df,
                                       const MatrixD& residuals, const RowPermutations& shuffles,
                                       int arrangements) {
  const MatrixD gram = row_gram(residuals);
  const auto along = [&](const MatrixViewD& rows) {
    const MatrixD H = transposed_times(rows, rows);
    VectorD squares(arrangements);
    for (int k = 0; k < arrangements; ++k) {
      const Indices order = shuffles(k);
      squares[k] = 2 * permuted_product(H, gram, order);
      for (Index i = 0; i < H.rows(); ++i) squares[k] += H(i, i) * gram(order[i], order[i]);
    }
    return squares;
  };
  return {along(basis.middleRows(before, df)), along(basis)};
}

bool projection_is_cheaper(const MatrixD& basis, const MatrixD& residuals) {
  constexpr Index largest_gram = 5000;
  constexpr Index products_a_lookup = 16;
  return residuals.rows() <= largest_gram &&
         basis.rows() * residuals.cols() > products_a_lookup * residuals.rows();
}

double effect_size(const VectorD& f) {
  const VectorD logs = f.cwiseMax(lost_share).array().log();
  const VectorD deviations = logs.array() - logs.mean();
  const double sd = deviations.norm() / std::sqrt(f.size());
  constexpr double rounding = 1e-9;
  return sd > rounding ? deviations[0] / sd : 0;
}

TermTest test_by_ratio(ErrorStratum kind, int df, int error_df, const ExplainedSquares& squares,
                       double total) {
  constexpr double perfect_fit = 1e-12;
  const Eigen::ArrayXd errors = (total - squares.by_model.array()).max(perfect_fit * total);
  const VectorD f = squares.by_term.array() / errors * (static_cast<double>(error_df) / df);
  return {kind, error_df, f[0], effect_size(f), permutation_test(f).p};
}

bool is_one_factor(const AnovaModel& model) {
  return model.terms.size() == 1 && model.terms.front().covariate.size() == 0;
}

/// Whether the model is one factor, and no individual has two of its levels.
bool is_one_way(const AnovaModel& model) {
  return is_one_factor(model) && label_count(crossed(model.individual, model.terms[0].levels)) ==
                                     std::ssize(distinct_labels(model.individual));
}

/// Needs no basis, so it serves any number of groups.
std::optional<TermTest> test_one_way(const AnovaModel& model, const MatrixD& response,
                                     int permutations, std::uint64_t seed) {
  const AnovaTerm& term = model.terms.front();
  const Indices unit =
      term.names_individuals ? first_indices(response.rows()) : labels_of(model.individual);
  Indices labels(label_count(unit));
  for (std::size_t row = 0; row < unit.size(); ++row) labels[unit[row]] = term.levels[row];
  const int df = label_count(labels) - 1;
  const int error_df = static_cast<int>(labels.size()) - 1 - df;
  if (df == 0 || error_df == 0) return std::nullopt;
  const GroupProducts products(means_by(unit, response));
  const double total = products.squares().sum();
  if (total <= lost_share * response.squaredNorm()) return std::nullopt;
  const VectorD between =
      products.permuted({labels, first_indices(std::ssize(labels)), seed}, permutations,
                        [](const Indices&, std::span<const double> with_mean) {
                          return std::max(std::reduce(with_mean.begin(), with_mean.end()), 0.0);
                        });
  return test_by_ratio(
      labels.size() == unit.size() ? ErrorStratum::rows : ErrorStratum::individuals, df, error_df,
      {between, between}, total);
}

std::vector<SumOfSquares> sums_of_one_factor(const Indices& levels, const MatrixD& response) {
  const int count = label_count(levels);
  MatrixD centred = about_mean(response);
  const VectorD mean_squares = means_by(levels, centred).rowwise().squaredNorm();
  return {{count - 1, count > 1 ? mean_squares(levels).sum() : 0},
          {static_cast<int>(levels.size()) - count,
           centred_by(levels, std::move(centred)).squaredNorm()}};
}

}  // namespace

std::vector<SumOfSquares> sums_of_squares(const AnovaModel& model, const MatrixD& response) {
  if (is_one_factor(model)) return sums_of_one_factor(model.terms.front().levels, response);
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
  if (is_one_way(model)) return test_one_way(model, response, permutations, seed);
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
  if (before > 0) residuals -= transposed_times(earlier, times(earlier, residuals));
  const double total = residuals.squaredNorm();
  if (total <= lost_share * response.squaredNorm()) return std::nullopt;
  residuals = in_few_columns(std::move(residuals));

  const auto explain =
      projection_is_cheaper(basis.rows(), residuals) ? squares_by_projection : squares_along_basis;
  const RowPermutations shuffles(stratum.block, RowPermutations::Blocks::stay, seed);
  return test_by_ratio(*kind, df, basis.error_df(),
                       explain(basis.rows(), before, df, residuals, shuffles, permutations + 1),
                       total);
}

}  // namespace morphvq
