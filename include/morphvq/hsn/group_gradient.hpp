#pragma once
#include "morphvq/hsn/device_shape.hpp"
#include "morphvq/hsn/schedule.hpp"
#include "morphvq/hsn/weights.hpp"

namespace morphvq {

/// The columns of TrainedNetwork::losses.
enum class Loss { bijectivity, orthogonality, laplacian, descriptor, teacher };
inline constexpr int loss_count = 5;

/// Runs the network once on each shape of a group, takes the losses of every pair both ways, and
/// goes back. Writes to the device array `result` the gradient for the parameters and then the
/// loss_count weighted losses, all as means over the group's maps.
void group_gradient(Workspace& work, const Weights& weights, const DeviceShapes& shapes,
                    const TrainingGroup& group, const NetworkSettings& settings, float* result);

}  // namespace morphvq
