#include "kernels/network_reference.hpp"

#include <numbers>

#include "support/random_arrays.hpp"

namespace morphvq::reference {
namespace {

using Complex = std::complex<double>;
using kernels::bands;
using kernels::feature_planes;
using kernels::rings;

constexpr int full_turn = 1 << kernels::angle_bits;
constexpr int fractions = 1 << kernels::fraction_bits;

Complex feature(const MatrixD& x, Index point, Index m, Index channel) {
  return {x(point * feature_planes + 2 * m, channel),
          x(point * feature_planes + 2 * m + 1, channel)};
}

void add_feature(MatrixD& x, Index point, Index m, Index channel, Complex value) {
  x(point * feature_planes + 2 * m, channel) += value.real();
  x(point * feature_planes + 2 * m + 1, channel) += value.imag();
}

double magnitude(Complex z) { return std::sqrt(std::norm(z) + kernels::magnitude_softening); }

/// The coefficient of x_j[m] at each ring in y_i[m'], for all i and j: (points, points).
Eigen::MatrixXcd ring_operator(const kernels::Neighbourhoods& discs, int m, int to, int ring) {
  Eigen::MatrixXcd G = Eigen::MatrixXcd::Zero(discs.points, discs.points);
  for (int i = 0; i < discs.points; ++i) {
    if (m == to && ring == 0) G(i, i) = discs.areas[i] * discs.inverse_disc_areas[i];
    for (int band = 0; band < bands; ++band) {
      for (int e = discs.starts[i * bands + band]; e < discs.starts[i * bands + band + 1]; ++e) {
        const int j = static_cast<int>(discs.links[e] / fractions);
        const double r = band + (discs.links[e] % fractions) / (fractions - 1.0);
        const double theta =
            2 * std::numbers::pi * (discs.angles[e] >> kernels::angle_bits) / full_turn;
        const double phi = 2 * std::numbers::pi * (discs.angles[e] % full_turn) / full_turn;
        const double weight = discs.areas[j] * discs.inverse_disc_areas[i];
        G(i, j) +=
            std::polar(weight * std::max(0.0, 1 - std::abs(r - ring)), (to - m) * theta + m * phi);
      }
    }
  }
  return G;
}

Eigen::ArrayXd log_softmax(const Eigen::ArrayXd& x) {
  const Eigen::ArrayXd shifted = x - x.maxCoeff();
  return shifted - std::log(shifted.exp().sum());
}

}  // namespace

RandomDiscs::RandomDiscs(int points, int extra_pairs, Random& random)
    : starts{0}, areas(random_matrix(points, 1, random).array().abs() + 0.1F) {
  std::vector<std::vector<std::pair<std::uint32_t, std::uint32_t>>> lists(std::size_t{bands} *
                                                                          points);
  Vector disc_areas = areas;
  const auto join = [&](int a, int b) {
    const int band = random.below(bands);
    const int fraction = random.below(fractions);
    const auto add = [&](int i, int j, std::uint32_t theta, std::uint32_t phi) {
      lists[i * bands + band].emplace_back(j * fractions + fraction,
                                           theta % full_turn * full_turn + phi % full_turn);
      disc_areas[i] += areas[j];
    };
    const std::uint32_t theta = random.below(full_turn);
    const std::uint32_t phi = random.below(full_turn);
    add(a, b, theta, phi);
    add(b, a, theta + full_turn / 2 - phi, full_turn - phi);
  };
  for (int point = 1; point + 1 < points; ++point) join(0, point);
  for (int pair = 0; pair < extra_pairs; ++pair) {
    const Indices ends = random.distinct(2, points - 2);
    join(ends[0] + 1, ends[1] + 1);
  }
  for (const auto& list : lists) {
    for (const auto& [link, angle] : list) {
      links.push_back(link);
      angles.push_back(angle);
    }
    starts.push_back(static_cast<int>(links.size()));
  }
  inverse_disc_areas = disc_areas.cwiseInverse();
}

RandomDiscs RandomDiscs::repeated(int copies) const {
  RandomDiscs all = *this;
  for (int copy = 1; copy < copies; ++copy) {
    const int first_edge = all.starts.back();
    for (std::size_t i = 1; i < starts.size(); ++i) all.starts.push_back(first_edge + starts[i]);
    for (const std::uint32_t link : links)
      all.links.push_back(link + copy * areas.size() * fractions);
    all.angles.insert(all.angles.end(), angles.begin(), angles.end());
  }
  all.areas = areas.replicate(copies, 1);
  all.inverse_disc_areas = inverse_disc_areas.replicate(copies, 1);
  return all;
}

kernels::Neighbourhoods RandomDiscs::view() const {
  return {static_cast<int>(areas.size()),
          static_cast<int>(links.size()),
          starts.data(),
          links.data(),
          angles.data(),
          areas.data(),
          inverse_disc_areas.data()};
}

MatrixD convolve(const kernels::Neighbourhoods& discs, const MatrixD& x, const MatrixD& radial,
                 const MatrixD& phase) {
  const Index C = x.cols();
  MatrixD y = MatrixD::Zero(x.rows(), C);
  std::vector<Complex> gathered(C);
  for (int streams = 0; streams < 4; ++streams) {
    const int m = streams / 2;
    const int to = streams % 2;
    const Eigen::MatrixXcd turns = (Complex(0, 1) * phase.middleRows(streams * C, C)).array().exp();
    for (int ring = 0; ring < rings; ++ring) {
      const Eigen::MatrixXcd G = ring_operator(discs, m, to, ring);
      for (int i = 0; i < discs.points; ++i) {
        std::ranges::fill(gathered, 0);
        for (int j = 0; j < discs.points; ++j) {
          for (int c = 0; c < C && G(i, j) != 0.0; ++c)
            gathered[c] += G(i, j) * feature(x, j, m, c);
        }
        for (int in = 0; in < C; ++in) {
          for (int out = 0; out < C; ++out) {
            const double strength = radial((streams * rings + ring) * C + in, out);
            add_feature(y, i, to, out, gathered[in] * strength * turns(in, out));
          }
        }
      }
    }
  }
  return y;
}

MatrixD rectify(const MatrixD& x, const MatrixD& bias) {
  MatrixD y = MatrixD::Zero(x.rows(), x.cols());
  for (Index point = 0; point < x.rows() / feature_planes; ++point) {
    for (int m = 0; m < 2; ++m) {
      for (Index c = 0; c < x.cols(); ++c) {
        const Complex z = feature(x, point, m, c);
        add_feature(y, point, m, c, std::max(magnitude(z) + bias(m, c), 0.0) * z / magnitude(z));
      }
    }
  }
  return y;
}

MatrixD transport(const kernels::Transport& layer, const MatrixD& x) {
  MatrixD y = MatrixD::Zero(Index{layer.points} * feature_planes, x.cols());
  for (int point = 0; point < layer.points; ++point) {
    for (int l = layer.starts[point]; l < layer.starts[point + 1]; ++l) {
      const auto [source, cosine, sine, share] = layer.links[l];
      const double weight = layer.averaged ? share : 1;
      for (Index c = 0; c < x.cols(); ++c) {
        add_feature(y, point, 0, c, weight * feature(x, source, 0, c));
        add_feature(y, point, 1, c, weight * Complex(cosine, sine) * feature(x, source, 1, c));
      }
    }
  }
  return y;
}

MatrixD head(const MatrixD& x, const MatrixD& weights, const MatrixD& bias) {
  const MatrixD z = x * weights;
  MatrixD f = MatrixD::Zero(x.rows() / feature_planes, z.cols());
  for (Index point = 0; point < f.rows(); ++point) {
    for (int m = 0; m < 2; ++m) {
      for (Index c = 0; c < z.cols(); ++c) {
        f(point, c) += std::max(magnitude(feature(z, point, m, c)) + bias(m, c), 0.0);
      }
    }
  }
  return f;
}

MatrixD normalise_rows(const MatrixD& x) {
  return x.array().colwise() /
         (x.rowwise().squaredNorm().array() + kernels::magnitude_softening).sqrt();
}

MatrixD spectral_gaps(const Vector& values_1, const Vector& values_2) {
  const Index size = values_1.size();
  return wide(values_1.transpose().replicate(size, 1) - values_2.replicate(1, size)) /
         std::max(values_1.maxCoeff(), values_2.maxCoeff());
}

MatrixD multipliers(const kernels::Multipliers& layer, const MatrixD& f) {
  const Index size = layer.size;
  const MatrixD projector = wide(Matrix::Map(layer.projector, size, layer.points));
  const MatrixD basis = wide(Matrix::Map(layer.basis, layer.points, size));
  MatrixD M(layer.count * size, size);
  for (int s = 0; s < layer.count; ++s) {
    const MatrixD multiplied = f.col(layer.first + s).asDiagonal() * basis;
    M.middleRows(s * size, size) = projector * multiplied;
  }
  return M;
}

double teacher_loss(const kernels::TeacherLoss& loss, const MatrixD& queries, const MatrixD& keys) {
  const MatrixD from = wide(Matrix::Map(loss.queries.latent, queries.rows(), 3));
  const MatrixD to = wide(Matrix::Map(loss.keys.latent, keys.rows(), 3));
  double sum = 0;
  for (Index i = 0; i < queries.rows(); ++i) {
    const Eigen::ArrayXd squares = (to.rowwise() - from.row(i)).rowwise().squaredNorm();
    const Eigen::ArrayXd target = log_softmax(-squares / (2 * loss.sigma * loss.sigma)).exp();
    sum -= (target * log_softmax(keys * queries.row(i).transpose() / loss.temperature)).sum();
  }
  return sum / static_cast<double>(queries.rows());
}

testing::AssertionResult agrees(const Matrix& found, const MatrixD& expected, double tolerance) {
  const double error = (wide(found) - expected).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
  const double allowed = tolerance * expected.cwiseAbs().maxCoeff();
  if (error <= allowed) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "off by " << error << ", more than " << allowed;
}

testing::AssertionResult is_gradient(const Matrix& gradient, const Matrix& x,
                                     const std::function<double(const MatrixD&)>& loss) {
  // So short a step almost never crosses a kink, and double precision still resolves it.
  constexpr double step = 1e-8;
  Random random(0, "directions");
  for (int trial = 0; trial < 2; ++trial) {
    const MatrixD direction = wide(random_matrix(x.rows(), x.cols(), random));
    const double slope =
        (loss(wide(x) + step * direction) - loss(wide(x) - step * direction)) / (2 * step);
    const double predicted = paired(gradient, direction);
    if (!(std::abs(slope - predicted) <= 1e-4 * gradient.norm() + 1e-6)) {
      return testing::AssertionFailure() << "slope " << slope << ", predicted " << predicted;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace morphvq::reference
