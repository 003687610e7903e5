#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "morphvq/align/surface_fit.hpp"

namespace morphvq {

enum class Mirroring : std::uint8_t { keep, consider };

/// An orthogonal map under which the shape lies clearly better on the references than it does now,
/// if there is one. Alignment compares whole shapes, and can misplace a fragment; this lays it on
/// from a hundred turns.
[[nodiscard]] std::optional<Eigen::Matrix3d> find_better_pose(
    const OrientedSamples& shape, const std::vector<OrientedSamples>& references,
    Mirroring mirroring);

}  // namespace morphvq
