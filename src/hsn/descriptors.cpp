#include "morphvq/hsn/descriptors.hpp"

#include "morphvq/hsn/map_layer.hpp"
#include "morphvq/hsn/network_pass.hpp"

namespace morphvq {

Descriptors describe(kernels::Device& device, const TrainedNetwork& network,
                     const TrainingShape& shape, const NetworkSettings& settings) {
  const Weights weights(device, settings, network.parameters);
  Workspace work(device);
  const NetworkPass pass(work, weights, upload_shape(work, shape));
  return {work.download<Matrix>(pass.outputs().matching),
          work.download<Matrix>(pass.outputs().spectral)};
}

Matrix solve_functional_map(kernels::Device& device, const Matrix& spectral_1,
                            const Vector& values_1, const Matrix& spectral_2,
                            const Vector& values_2, const NetworkSettings& settings) {
  Workspace work(device);
  const kernels::Spectra spectra{static_cast<int>(spectral_1.rows()), work.upload(values_1),
                                 work.upload(values_2)};
  const MapLayer layer(work, work.upload_matrix(spectral_1), work.upload_matrix(spectral_2),
                       spectra, settings);
  return work.download<Matrix>(layer.fmap_12());
}

}  // namespace morphvq
