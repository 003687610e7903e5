#include "morphvq/hsn/losses.hpp"

namespace morphvq {

void bijectivity_loss(Workspace& work, const Variable& fmap_12, const Variable& fmap_21,
                      const kernels::LossTerm& term) {
  const Workspace::Scope scope(work);
  const DeviceMatrix E = work.product(fmap_12.value, fmap_21.value);
  work.kernels().squared_error(1, E.rows, 1, E.data, term);
  work.add_product(E, fmap_21.value.transpose(), fmap_12.gradient);
  work.add_product(fmap_12.value.transpose(), E, fmap_21.gradient);
}

void orthogonality_loss(Workspace& work, const Variable& fmap_12, const kernels::LossTerm& term) {
  const Workspace::Scope scope(work);
  const DeviceMatrix E = work.product(fmap_12.value.transpose(), fmap_12.value);
  work.kernels().squared_error(1, E.rows, 1, E.data, term);
  // C (E + Eᵀ), and E is symmetric.
  work.kernels().add_scaled(E.size(), 2, work.product(fmap_12.value, E).data,
                            fmap_12.gradient.data);
}

void descriptor_loss(Workspace& work, const Variable& fmap_12, const Variable& multipliers_1,
                     const Variable& multipliers_2, const kernels::LossTerm& term) {
  const Workspace::Scope scope(work);
  const DeviceMatrix& C = fmap_12.value;
  const int size = C.rows;
  const DeviceMatrix minus_C = work.negated(C);
  const DeviceMatrix E = work.product(multipliers_2.value, minus_C);
  for (int row = 0; row < E.rows; row += size) {
    work.add_product(C, multipliers_1.value.middle_rows(row, size), E.middle_rows(row, size));
  }
  work.kernels().squared_error(E.rows / size, size, 0, E.data, term);
  for (int row = 0; row < E.rows; row += size) {
    const DeviceMatrix d_E = E.middle_rows(row, size);
    work.add_product(C.transpose(), d_E, multipliers_1.gradient.middle_rows(row, size));
    work.add_product(d_E, multipliers_1.value.middle_rows(row, size).transpose(), fmap_12.gradient);
  }
  work.add_product(E, minus_C.transpose(), multipliers_2.gradient);
  work.kernels().add_scaled(C.size(), -1, work.product(multipliers_2.value.transpose(), E).data,
                            fmap_12.gradient.data);
}

}  // namespace morphvq
