#pragma once
#include "morphvq/hsn/settings.hpp"
#include "morphvq/hsn/workspace.hpp"

namespace morphvq {

/// The C = fmap_12 that minimises ‖C F − G‖² + α ‖C Λ_1 − Λ_2 C‖² + ridge ‖C‖², for spectral
/// descriptors F of shape 1 and G of shape 2, and eigenvalues scaled by the largest. Each row of C
/// has a small system of its own, whose factors stay in the workspace for backward().
class MapLayer {
 public:
  MapLayer(Workspace& work, const DeviceMatrix& F, const DeviceMatrix& G,
           const kernels::Spectra& spectra, const NetworkSettings& settings);

  [[nodiscard]] const DeviceMatrix& fmap_12() const { return fmap_12_; }

  /// Adds to d_F and d_G, and overwrites d_fmap_12.
  void backward(const DeviceMatrix& d_fmap_12, const DeviceMatrix& d_F,
                const DeviceMatrix& d_G) const;

 private:
  Workspace& work_;
  DeviceMatrix F_;
  DeviceMatrix G_;
  float* factors_;
  DeviceMatrix fmap_12_;
};

}  // namespace morphvq
