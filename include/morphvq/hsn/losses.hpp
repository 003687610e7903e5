#pragma once
#include "morphvq/hsn/workspace.hpp"

// The losses on functional maps that are made of products; the Laplacian and teacher losses are
// single kernels. Each is a mean squared entry, and adds to its term and its gradients.
namespace morphvq {

/// A matrix and the gradient for it.
struct Variable {
  DeviceMatrix value;
  DeviceMatrix gradient;
};

/// Of C_12 C_21 − I.
void bijectivity_loss(Workspace& work, const Variable& fmap_12, const Variable& fmap_21,
                      const kernels::LossTerm& term);

/// Of C_12ᵀ C_12 − I.
void orthogonality_loss(Workspace& work, const Variable& fmap_12, const kernels::LossTerm& term);

/// Of C_12 M_1 − M_2 C_12, over the descriptors' multipliers M, stacked: (count · size, size).
void descriptor_loss(Workspace& work, const Variable& fmap_12, const Variable& multipliers_1,
                     const Variable& multipliers_2, const kernels::LossTerm& term);

}  // namespace morphvq
