#pragma once
#include "morphvq/hsn/training_shape.hpp"
#include "morphvq/hsn/workspace.hpp"

namespace morphvq {

/// The transports leave their channels and averaging to the layer that uses them.
struct DeviceLevel {
  kernels::Neighbourhoods discs;
  kernels::Transport children;
  kernels::Transport parents;
};

/// A TrainingShape in a workspace.
struct DeviceShape {
  std::vector<DeviceLevel> levels;
  DeviceMatrix inputs;
  const float* values = nullptr;
  DeviceMatrix basis;
  DeviceMatrix projector;
  const float* latent = nullptr;
};

[[nodiscard]] DeviceShape upload_shape(Workspace& work, const TrainingShape& shape);

}  // namespace morphvq
