#pragma once
#include <cstddef>
#include <cstdint>

// All pointers are device memory. "Features" are (points, 2 streams, 2 parts, channels): stream m
// has rotation order m, and the parts are real and imaginary. d_x is the loss's gradient for x, in
// x's shape; for a complex x that is ∂/∂re + i ∂/∂im.
namespace morphvq::kernels {

inline constexpr int feature_planes = 4;  ///< Streams times parts.
inline constexpr int rings = 4;
inline constexpr int bands = rings - 1;  ///< The annuli between the rings.
inline constexpr int max_neighbours = 1024;

inline constexpr int fraction_bits = 8;
inline constexpr int angle_bits = 16;

/// Geodesic discs. Edge ij is neighbour j of point i, at polar coordinates (r, θ) in i's frame; φ
/// turns j's frame into i's. A point is not its own neighbour. Edges come in opposite pairs, with
/// the same r, φ_ji = −φ_ij and θ_ji = θ_ij + π − φ_ij, so the lists are their own transpose.
struct Neighbourhoods {
  int points = 0;
  int edges = 0;
  const int* starts = nullptr;  ///< (points · bands + 1): each point's edges, band by band.
  /// (edges): j << fraction_bits, plus how far r is across its band, from 0 to all bits set.
  const std::uint32_t* links = nullptr;
  /// (edges): θ << angle_bits, plus φ; both in turns / 2^angle_bits.
  const std::uint32_t* angles = nullptr;
  const float* areas = nullptr;               ///< (points): a.
  const float* inverse_disc_areas = nullptr;  ///< (points): 1 / (a_i + Σ_j a_j).
};

/// The filter from stream m to m' at ring q is W = radial · exp(i phase): (in, out) channels.
/// Convolutions take it as real matrices of filter_size() floats.
struct Filter {
  int channels = 0;
  const float* radial = nullptr;  ///< (m, m', ring, in, out)
  const float* phase = nullptr;   ///< (m, m', in, out)
};
constexpr std::size_t radial_size(std::size_t channels) { return channels * channels * 4 * rings; }
constexpr std::size_t phase_size(std::size_t channels) { return channels * channels * 4; }
constexpr std::size_t filter_size(std::size_t channels) { return 4 * radial_size(channels); }

/// y_i[m'] = Σ_m Σ_j w_ij exp(i((m' − m) θ_ij + m φ_ij)) x_j[m] W_mm'(r_ij), with W linear between
/// the rings and w_ij = a_j / disc area of i. The sum includes j = i, for m' = m only.
struct Convolution {
  Neighbourhoods discs;
  int channels = 0;
  const float* forward = nullptr;  ///< W: (m', m, ring, in part, in, out part, out)
  const float* adjoint = nullptr;  ///< (−1)^(m − m') Wᴴ: (m, m', ring, out part, out, in part, in)
};

/// y = max(|x| + b, 0) x / |x|, where |x|² stands for re² + im² + magnitude_softening.
struct Nonlinearity {
  int points = 0;
  int channels = 0;
  const float* bias = nullptr;  ///< b: (2 streams, channels)
};
inline constexpr float magnitude_softening = 1e-6F;

struct TransportLink {
  int source = 0;
  float cosine = 1;  ///< Of the angle that turns the source's frame into the receiver's.
  float sine = 0;
  float share = 1;
};

/// y_i[m] = Σ_links exp(i m angle) x_source[m], each term times its share if `averaged`.
struct Transport {
  int points = 0;
  const int* starts = nullptr;  ///< (points + 1), into `links`.
  const TransportLink* links = nullptr;
  int channels = 0;
  bool averaged = false;
};

/// f_i = Σ_m max(|x_i[m] W| + b[m], 0): features to real (points, outputs), with |·| as above.
struct Head {
  int points = 0;
  int channels = 0;
  int outputs = 0;
  const float* weights = nullptr;  ///< W: (channels, outputs), real.
  const float* bias = nullptr;     ///< b: (2 streams, outputs)
};

/// Two rising spectra. Their gaps are g_rc = (values_1[c] − values_2[r]) / the largest of all.
struct Spectra {
  int size = 0;
  const float* values_1 = nullptr;
  const float* values_2 = nullptr;
};

/// One symmetric positive definite system for each row r of a functional map:
/// S_r = gram + diag_c(regularisation g_rc² + ridge).
struct MapSystems {
  Spectra spectra;
  const float* gram = nullptr;  ///< (size, size)
  float regularisation = 0;
  float ridge = 0;
};
/// Floats in all the Cholesky factors, whose order is the back end's own.
constexpr std::size_t map_factors_size(std::size_t size) {
  return (size + 15) / 16 * 16 * size * (size + 1) / 2;
}

/// M_s = projector diag(f_c) basis: (count, size, size), for the channels c = first + s of f,
/// which is (points, channels).
struct Multipliers {
  int points = 0;
  int size = 0;
  const float* projector = nullptr;  ///< (size, points)
  const float* basis = nullptr;      ///< (points, size)
  int channels = 0;
  int first = 0;
  int count = 0;
};

/// Where a loss goes: *sum += weight · loss. Its gradients carry the weight too.
struct LossTerm {
  float weight = 0;
  float* sum = nullptr;
};

/// One side of the teacher loss.
struct TaughtCloud {
  int points = 0;
  const float* descriptors = nullptr;  ///< u: (points, channels)
  const float* latent = nullptr;       ///< p: (points, 3)
  float* d_descriptors = nullptr;      ///< Added to.
};

/// The mean over queries i of −Σ_j t_ij log s_ij. Over the keys j, s is the softmax of
/// u_i · u_j / temperature and t the softmax of −|p_i − p_j|² / 2σ².
struct TeacherLoss {
  TaughtCloud queries;
  TaughtCloud keys;
  int channels = 0;
  float temperature = 0;
  float sigma = 0;
};

/// Step t of Adam, from 1: mean += (1 − β₁)(g − mean), square += (1 − β₂)(g² − square), and
/// parameters −= rate · mean / (1 − β₁ᵗ) / (√(square / (1 − β₂ᵗ)) + ε).
struct AdamStep {
  std::size_t size = 0;
  const float* gradient = nullptr;
  float* mean = nullptr;
  float* square = nullptr;
  float* parameters = nullptr;
  int step = 1;
  float rate = 0;
  float beta_1 = 0.9F;
  float beta_2 = 0.999F;
  float epsilon = 1e-8F;
};

/// The kernels of the harmonic surface network, its losses and its optimiser. Backward passes add
/// to the gradients of parameters.
class NetworkKernels {
 public:
  virtual ~NetworkKernels() = default;

  /// Writes the two matrices of a Convolution.
  virtual void expand_filter(const Filter& filter, float* forward, float* adjoint) = 0;
  /// d_filter, from convolve_backward(), is the transpose of the gradient for `adjoint`:
  /// (m, in part, in, m', ring, out part, out).
  virtual void expand_filter_backward(const Filter& filter, const float* d_filter, float* d_radial,
                                      float* d_phase) = 0;

  /// y = residual + convolution of x; residual may be null.
  virtual void convolve(const Convolution& layer, const float* x, const float* residual,
                        float* y) = 0;
  /// d_x = residual + the gradient; residual may be null or d_x itself. Adds to d_filter.
  virtual void convolve_backward(const Convolution& layer, const float* x, const float* d_y,
                                 const float* residual, float* d_x, float* d_filter) = 0;

  virtual void rectify(const Nonlinearity& layer, const float* x, float* y) = 0;
  /// Turns `gradient` from d_y into d_x.
  virtual void rectify_backward(const Nonlinearity& layer, const float* x, float* gradient,
                                float* d_bias) = 0;

  /// y = residual + transport of x; residual may be null or y itself. Its backward pass is the
  /// transport along the reversed links.
  virtual void transport(const Transport& layer, const float* x, const float* residual,
                         float* y) = 0;

  /// Neither pass stores x W.
  virtual void head(const Head& layer, const float* x, float* f) = 0;
  virtual void head_backward(const Head& layer, const float* x, const float* d_f, float* d_x,
                             float* d_weights, float* d_bias) = 0;

  /// Divides each row of x by its length, softened like a magnitude, and keeps the reciprocals.
  virtual void normalise_rows(int rows, int columns, float* x, float* inverse_lengths) = 0;
  /// Turns `gradient` from that of the unit rows into d_x.
  virtual void normalise_rows_backward(int rows, int columns, const float* unit_rows,
                                       const float* inverse_lengths, float* gradient) = 0;

  virtual void factor_map_systems(const MapSystems& systems, float* factors) = 0;
  /// Replaces row r of `rows`, (size, size), by the solution of S_r for it.
  virtual void solve_map_systems(int size, const float* factors, float* rows) = 0;

  virtual void multipliers(const Multipliers& layer, const float* f, float* operators) = 0;
  /// Adds to d_f.
  virtual void multipliers_backward(const Multipliers& layer, const float* d_operators,
                                    float* d_f) = 0;

  /// The mean squared entry of E − diagonal · I, over `count` matrices of (size, size). Replaces E
  /// by its gradient.
  virtual void squared_error(int count, int size, float diagonal, float* E,
                             const LossTerm& term) = 0;
  /// The mean of (g_rc C_rc)², which is C Λ_1 − Λ_2 C for scaled eigenvalues. Adds to d_fmap_12.
  virtual void laplacian_loss(const Spectra& spectra, const float* fmap_12, float* d_fmap_12,
                              const LossTerm& term) = 0;
  /// No (queries, keys) matrix is ever stored.
  virtual void teacher_loss(const TeacherLoss& loss, const LossTerm& term) = 0;

  /// y += scale · x.
  virtual void add_scaled(std::size_t size, float scale, const float* x, float* y) = 0;
  virtual void adam(const AdamStep& update) = 0;
};

}  // namespace morphvq::kernels
