#include "morphvq/stats/logistic.hpp"

#include <array>
#include <cmath>
#include <deque>
#include <stdexcept>

#include "morphvq/base/dense.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

double inner(const MatrixD& A, const MatrixD& B) { return A.cwiseProduct(B).sum(); }

struct LossPoint {
  MatrixD weights;
  double loss = 0;
  MatrixD gradient;
};

/// The loss in weights that are scaled, feature by feature, to about unit curvature. What grows
/// with the rows is in single precision.
class LogisticLoss {
 public:
  LogisticLoss(const MatrixD& features, const Indices& labels) : labels_(labels) {
    MatrixD inputs(features.cols() + 1, features.rows());
    inputs << features.transpose(), MatrixD::Ones(1, features.rows());
    penalties_ = Eigen::RowVectorXd::Ones(inputs.rows());
    penalties_[features.cols()] = 0;
    // The mean of p (1 − p) near the optimum: about half of what even odds give.
    const double spread = 0.5 / label_count(labels);
    scales_ = (spread * inputs.rowwise().squaredNorm().transpose() + penalties_).array().rsqrt();
    inputs_ = (scales_.asDiagonal() * inputs).cast<float>();
    by_row_ = inputs_.transpose();
    penalties_.array() *= scales_.array().square();
  }

  [[nodiscard]] LossPoint at(MatrixD weights) const {
    constexpr float least_log_odds = -30;  // Far lower ones would underflow, which is slow.
    // (classes, rows), so that the softmax runs along whole rows.
    Matrix odds = product(weights.cast<float>(), inputs_);
    Eigen::RowVectorXf top = odds.row(0);
    for (Index k = 1; k < odds.rows(); ++k) top.array() = top.array().max(odds.row(k).array());
    double loss = 0;
    for (Index i = 0; i < odds.cols(); ++i) loss += top[i] - odds(labels_[i], i);
    Eigen::RowVectorXf sums = Eigen::RowVectorXf::Zero(odds.cols());
    for (Index k = 0; k < odds.rows(); ++k) {
      odds.row(k) = (odds.row(k) - top).array().max(least_log_odds).exp();
      sums += odds.row(k);
    }
    loss += sums.array().log().eval().cast<double>().sum();
    sums.array() = sums.array().inverse();
    for (Index k = 0; k < odds.rows(); ++k) odds.row(k).array() *= sums.array();
    for (Index i = 0; i < odds.cols(); ++i) odds(labels_[i], i) -= 1;

    MatrixD gradient = weights * penalties_.asDiagonal();
    loss += inner(gradient, weights) / 2;
    gradient += product(odds, by_row_).cast<double>();
    return {std::move(weights), loss, std::move(gradient)};
  }

  [[nodiscard]] MatrixD unscaled(const MatrixD& weights) const {
    return weights * scales_.asDiagonal();
  }

 private:
  const Indices& labels_;
  Matrix inputs_;  ///< (features + 1, rows)
  Matrix by_row_;  ///< Its transpose.
  Eigen::RowVectorXd penalties_;
  Eigen::RowVectorXd scales_;
};

/// The inverse Hessian of L-BFGS (Nocedal 1980).
class CurvatureMemory {
 public:
  void remember(const LossPoint& from, const LossPoint& to) {
    Step step{to.weights - from.weights, to.gradient - from.gradient};
    step.curvature = inner(step.move, step.change);
    if (step.curvature <= 0) return;
    if (steps_.size() == length) steps_.pop_back();
    steps_.push_front(std::move(step));
  }

  [[nodiscard]] MatrixD newton_step(MatrixD gradient) const {
    if (steps_.empty()) return gradient;
    std::array<double, length> shares{};
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      shares[i] = inner(steps_[i].move, gradient) / steps_[i].curvature;
      gradient -= shares[i] * steps_[i].change;
    }
    gradient *= steps_.front().curvature / steps_.front().change.squaredNorm();
    for (std::size_t i = steps_.size(); i-- > 0;) {
      const Step& step = steps_[i];
      gradient += (shares[i] - inner(step.change, gradient) / step.curvature) * step.move;
    }
    return gradient;
  }

 private:
  struct Step {
    MatrixD move;
    MatrixD change;
    double curvature = 0;
  };
  static constexpr std::size_t length = 4;
  std::deque<Step> steps_;
};

}  // namespace

MatrixD logistic_weights(const MatrixD& features, const Indices& labels) {
  // Twice the loss that a full step would still gain. Probabilities are then good to about 0.01.
  constexpr double tolerance = 1e-3;
  constexpr double sufficient_gain = 1e-4;
  constexpr int most_evaluations = 5000;
  const double rounding = 1e-6 * static_cast<double>(features.rows());
  const LogisticLoss loss(features, labels);
  CurvatureMemory memory;
  LossPoint point = loss.at(MatrixD::Zero(label_count(labels), features.cols() + 1));
  double length = 1;
  for (int evaluation = 0; evaluation < most_evaluations; ++evaluation) {
    const MatrixD step = memory.newton_step(point.gradient);
    const double gain = inner(step, point.gradient);
    if (gain < tolerance) return loss.unscaled(point.weights - step);
    LossPoint next = loss.at(point.weights - length * step);
    if (next.loss > point.loss - sufficient_gain * length * gain + rounding) {
      length /= 3;
      continue;
    }
    memory.remember(point, next);
    point = std::move(next);
    length = 1;
  }
  throw std::runtime_error("a logistic regression did not converge");
}

}  // namespace morphvq
