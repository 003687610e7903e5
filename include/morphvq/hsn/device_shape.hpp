#pragma once
#include <map>
#include <optional>

#include "morphvq/hsn/training_shape.hpp"
#include "morphvq/hsn/workspace.hpp"
#include "morphvq/parallel/shape_exchange.hpp"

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

/// A collection as a device sees it. Some shapes are resident there; the rest are uploaded from the
/// table, which must outlive this, at each use.
class DeviceShapes {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): a table is a collection with nothing resident.
  DeviceShapes(const ShapeTable<TrainingShape>& table) : table_(table) {}

  /// Makes the wanted shapes resident, in order, until all residents together fill `bytes`.
  /// Their entries of the table may then be emptied.
  void keep(kernels::Device& device, const Indices& wanted, std::size_t bytes);
  [[nodiscard]] bool is_resident(int shape) const { return resident_.contains(shape); }

  /// Any thread may call.
  [[nodiscard]] DeviceShape get(Workspace& work, int shape) const;

 private:
  const ShapeTable<TrainingShape>& table_;
  std::optional<Workspace> memory_;
  std::map<int, DeviceShape> resident_;
};

}  // namespace morphvq
