#pragma once
#include <cstdint>
#include <vector>

#include "morphvq/base/matrix.hpp"
#include "morphvq/hsn/settings.hpp"

namespace morphvq {

/// Real weights, (inputs, outputs), that all streams and parts share. A bias would break
/// equivariance, so there is none.
struct DenseLayer {
  std::size_t weights = 0;
  int inputs = 0;
  int outputs = 0;
};

/// A convolution, and the bias of the nonlinearity after it.
struct HarmonicLayer {
  int channels = 0;
  std::size_t radial = 0;
  std::size_t phase = 0;
  std::size_t bias = 0;
  std::size_t filter = 0;  ///< An offset among the expanded filters.
};

/// One level of the U. Each block is two consecutive entries of Architecture::convolutions, and is
/// named by the first.
struct Stage {
  DenseLayer widen;  ///< From the finer level, after pooling. On the finest, from the inputs.
  Indices down_blocks;
  Indices up_blocks;
  DenseLayer narrow;  ///< To the finer level, before unpooling. The finest has none.
};

/// The U-ResNet's layers, as offsets into one flat array of parameters. Gradients have the same
/// layout, which makes the optimiser one loop and the sum over ranks one call.
struct Architecture {
  explicit Architecture(const NetworkSettings& settings);

  std::vector<HarmonicLayer> convolutions;
  std::vector<Stage> stages;
  DenseLayer head;
  std::size_t head_bias = 0;
  DenseLayer matching;

  std::size_t parameter_count = 0;
  std::size_t filter_floats = 0;
};

[[nodiscard]] Vector initial_parameters(const Architecture& architecture, std::uint64_t seed);

}  // namespace morphvq
