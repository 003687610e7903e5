#include "morphvq/hsn/map_layer.hpp"

namespace morphvq {

MapLayer::MapLayer(Workspace& work, const DeviceMatrix& F, const DeviceMatrix& G,
                   const kernels::Spectra& spectra, const NetworkSettings& settings)
    : work_(work),
      F_(F),
      G_(G),
      factors_(work.floats(kernels::map_factors_size(spectra.size))),
      fmap_12_(work.product(G, F.transpose())) {
  const Workspace::Scope scope(work);
  work.kernels().factor_map_systems(
      {spectra, work.product(F, F.transpose()).data,
       static_cast<float>(settings.map_regularisation), static_cast<float>(settings.map_ridge)},
      factors_);
  work.kernels().solve_map_systems(spectra.size, factors_, fmap_12_.data);
}

void MapLayer::backward(const DeviceMatrix& d_fmap_12, const DeviceMatrix& d_F,
                        const DeviceMatrix& d_G) const {
  const Workspace::Scope scope(work_);
  // The same solves make U, the gradient for the right-hand sides G Fᵀ; that for F Fᵀ is −Uᵀ C.
  const DeviceMatrix& U = d_fmap_12;
  work_.kernels().solve_map_systems(U.rows, factors_, U.data);
  work_.add_product(U, F_, d_G);
  work_.add_product(U.transpose(), G_, d_F);
  const DeviceMatrix symmetric = work_.product(U.transpose(), fmap_12_);
  work_.add_product(fmap_12_.transpose(), U, symmetric);
  work_.add_product(work_.negated(symmetric), F_, d_F);
}

}  // namespace morphvq
