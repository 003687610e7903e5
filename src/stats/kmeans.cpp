#include "morphvq/stats/kmeans.hpp"

#include <limits>

#include "morphvq/base/double_products.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

int draw_by_weight(const VectorD& weights, Random& random) {
  double remaining = random.uniform() * weights.sum();
  int drawn = 0;
  while (drawn + 1 < weights.size() && remaining >= weights[drawn]) remaining -= weights[drawn++];
  return drawn;
}

MatrixD spread_centres(const MatrixD& rows, int count, Random& random) {
  MatrixD centres(count, rows.cols());
  VectorD weights = VectorD::Ones(rows.rows());
  for (int k = 0; k < count; ++k) {
    centres.row(k) = rows.row(draw_by_weight(weights, random));
    for (Index i = 0; i < rows.rows(); ++i) {
      const double square = (rows.row(i) - centres.row(k)).squaredNorm();
      weights[i] = k == 0 ? square : std::min(weights[i], square);
    }
  }
  return centres;
}

/// Moves the centres until no row changes its cluster, and returns the sum of squares.
double settle_centres(const MatrixD& rows, MatrixD& centres) {
  constexpr int most_rounds = 100;
  Indices clusters;
  for (int round = 0; round < most_rounds; ++round) {
    Indices nearest = nearest_centres(rows, centres);
    if (nearest == clusters) break;
    clusters = std::move(nearest);
    // An empty cluster keeps its centre.
    const MatrixD means = means_by(clusters, rows);
    for (const int k : distinct_labels(clusters)) centres.row(k) = means.row(k);
  }
  return centred_by(clusters, rows).squaredNorm();
}

}  // namespace

MatrixD kmeans_centres(const MatrixD& rows, int count, Random random) {
  constexpr int starts = 10;
  constexpr int most_rows_to_start = 1000;
  const auto size = static_cast<int>(rows.rows());
  const bool is_large = size > most_rows_to_start;
  const MatrixD some = is_large ? pick_rows(rows, random.distinct(most_rows_to_start, size)) : rows;
  MatrixD best;
  double least = std::numeric_limits<double>::infinity();
  for (int start = 0; start < starts; ++start) {
    MatrixD centres = spread_centres(some, count, random);
    if (const double squares = settle_centres(some, centres); squares < least) {
      least = squares;
      best = centres;
    }
  }
  if (is_large) settle_centres(rows, best);
  return best;
}

Indices nearest_centres(const MatrixD& rows, const MatrixD& centres) {
  MatrixD nearness = times_transposed(rows, centres);
  const Eigen::RowVectorXd half_squares = centres.rowwise().squaredNorm().transpose() / 2;
  nearness.rowwise() -= half_squares;
  return largest_columns(nearness);
}

}  // namespace morphvq
