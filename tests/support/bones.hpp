#pragma once
#include <Eigen/LU>
#include <cmath>
#include <vector>

#include "morphvq/base/dense.hpp"
#include "morphvq/maps/embedded_surface.hpp"
#include "morphvq/maps/surface_fields.hpp"
#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/vertex_order.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/synth/synth.hpp"

namespace morphvq {

/// A small synthetic bone as the stages after alignment see it, with its true landmarks.
struct PosedBone {
  TriangleMesh mesh;
  SurfaceFields fields;
  std::vector<SurfacePoint> landmarks;
};

/// Posed by its true landmarks, so that these tests do not depend on the alignment.
inline PosedBone posed_bone(int index, int vertices = 1500, int eigenpairs = 40) {
  const auto centred = [](const Points& points) {
    return Points(points.rowwise() - points.colwise().mean());
  };
  const SynthSettings settings{.vertices = vertices};
  SyntheticBone bone = synthetic_bone(settings, index);
  const SurfaceLocator locator(bone.mesh);
  const Eigen::Matrix3d pose =
      nearest_orthogonal(centred(bone.landmarks.points).transpose() *
                         centred(synthetic_bone(settings, 0).landmarks.points));
  PosedBone posed;
  posed.mesh = in_farthest_point_order(bone.mesh);
  for (const auto point : bone.landmarks.points.rowwise())
    posed.landmarks.push_back(locator.closest(point));
  posed.mesh.vertices = (posed.mesh.vertices.rowwise() - surface_centroid(bone.mesh)) * pose /
                        std::sqrt(surface_area(bone.mesh));
  if (pose.determinant() < 0) {
    posed.mesh.faces.col(1).swap(posed.mesh.faces.col(2));
    for (SurfacePoint& point : posed.landmarks) std::swap(point.weights[1], point.weights[2]);
  }
  posed.fields = surface_fields(posed.mesh, eigenbasis(posed.mesh, eigenpairs));
  return posed;
}

inline std::vector<PosedBone> posed_bones(int count) {
  std::vector<PosedBone> bones;
  bones.reserve(count);
  for (int index = 0; index < count; ++index) bones.push_back(posed_bone(index));
  return bones;
}

/// The fields of this rank's bones alone, as a real run would have them.
inline ShapeTable<SurfaceFields> owned_fields(const Communicator& comm,
                                              const std::vector<PosedBone>& bones) {
  ShapeTable<SurfaceFields> table(bones.size());
  for (const int shape : owned_shapes(comm, bones.size())) table[shape] = bones[shape].fields;
  return table;
}

/// The mean distance between the target's landmarks and the source's, carried by the embeddings.
inline double transfer_error(kernels::Device& device, const PosedBone& source,
                             const Matrix& source_embedding, const PosedBone& target,
                             const Matrix& target_embedding) {
  const Faces& faces = target.mesh.faces;
  const auto carried = locate_in_embedding(
      device, faces, target_embedding,
      interpolate_on_faces(source.mesh.faces, source_embedding, source.landmarks));
  return (interpolate_on_faces(faces, target.fields.positions, carried) -
          interpolate_on_faces(faces, target.fields.positions, target.landmarks))
      .rowwise()
      .norm()
      .mean();
}

}  // namespace morphvq
