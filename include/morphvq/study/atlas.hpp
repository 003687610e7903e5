#pragma once
#include "kernels/device.hpp"
#include "morphvq/parallel/communicator.hpp"
#include "morphvq/study/study.hpp"

namespace morphvq {

/// How the mean shape changes along the leading components of one kind of variable.
struct ShapeModes {
  std::string kind;
  std::vector<Matrix> displacements;  ///< (vertices, 3) for one standard deviation of each.
};

/// A vertex whose corrected p-value is no greater counts as significant.
inline constexpr float heat_map_level = 0.05F;

/// A value at each vertex of the mean shape.
struct HeatMap {
  std::string file_stem;
  std::string title;
  std::string caption;
  Vector values;
  bool is_signed = false;
  Vector p_values;  ///< Corrected for the family of vertices; empty if nothing is tested.
};

/// The collection on one triangulation, in the common frame.
struct Atlas {
  TriangleMesh mean;
  std::vector<Points> group_means;  ///< The vertices for each of Study::groups.
  std::vector<ShapeModes> modes;
  std::vector<HeatMap> heat_maps;
};

/// Collective; the root's result is whole.
[[nodiscard]] Atlas build_atlas(const Communicator& comm, kernels::Device& device,
                                const Store& analysis, const Study& study, Findings& findings);

}  // namespace morphvq
