#include "morphvq/hsn/device_shape.hpp"

namespace morphvq {
namespace {

kernels::Transport upload_transport(Workspace& work, const TransportLists& lists) {
  if (lists.starts.empty()) return {};
  return {.points = static_cast<int>(lists.starts.size()) - 1,
          .starts = work.upload(lists.starts),
          .links = work.upload(lists.links)};
}

DeviceLevel upload_level(Workspace& work, const GraphLevel& level) {
  return {.discs = {.points = level.point_count(),
                    .edges = static_cast<int>(level.links.size()),
                    .starts = work.upload(level.starts),
                    .links = work.upload(level.links),
                    .angles = work.upload(level.angles),
                    .areas = work.upload(level.areas),
                    .inverse_disc_areas = work.upload(level.inverse_disc_areas)},
          .children = upload_transport(work, level.children),
          .parents = upload_transport(work, level.parents)};
}

}  // namespace

DeviceShape upload_shape(Workspace& work, const TrainingShape& shape) {
  DeviceShape copy{.levels = {},
                   .inputs = work.upload_matrix(shape.inputs),
                   .values = work.upload(shape.values),
                   .basis = work.upload_matrix(shape.basis),
                   .projector = work.upload_matrix(shape.projector),
                   .latent = work.upload(shape.latent)};
  for (const GraphLevel& level : shape.levels) copy.levels.push_back(upload_level(work, level));
  return copy;
}

void DeviceShapes::keep(kernels::Device& device, const Indices& wanted, std::size_t bytes) {
  Workspace& memory = memory_ ? *memory_ : memory_.emplace(device);
  for (const int shape : wanted) {
    if (memory.bytes() >= bytes) return;
    if (!is_resident(shape)) resident_[shape] = upload_shape(memory, table_[shape]);
  }
}

DeviceShape DeviceShapes::get(Workspace& work, int shape) const {
  return is_resident(shape) ? resident_.at(shape) : upload_shape(work, table_[shape]);
}

}  // namespace morphvq
