#include "hsn/blobs.hpp"

#include <numbers>

#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/sampling.hpp"
#include "support/random_arrays.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

void ripple(Points& vertices, double size, Random random) {
  for (int wave = 0; wave < 6; ++wave) {
    const Eigen::Vector3d frequency = 1.5 * random_matrix(3, 1, random).cast<double>();
    const Point push = size * random_matrix(1, 3, random).cast<double>();
    const VectorD swing = ((vertices * frequency).array() + random.uniform(0, 6)).sin();
    vertices += swing * push;
  }
}

}  // namespace

Blob::Blob(int index, int subdivisions)
    : mesh(icosphere(subdivisions)), on_sphere(mesh.vertices / std::sqrt(4 * std::numbers::pi)) {
  ripple(mesh.vertices, 0.06, {0, "every blob"});
  ripple(mesh.vertices, 0.03, Random(0, "one blob", index));
  mesh.vertices.rowwise() -= surface_centroid(mesh);
  mesh.vertices /= std::sqrt(surface_area(mesh));
  samples = farthest_points(mesh.vertices, static_cast<int>(mesh.vertices.rows()));
}

TrainingShape Blob::training_shape(const NetworkSettings& settings) const {
  TrainingShape shape = make_training_shape(
      mesh, surface_fields(mesh, eigenbasis(mesh, settings.map_size)), samples, settings);
  shape.latent = on_sphere(samples, Eigen::all).topRows(shape.point_count()).cast<float>();
  return shape;
}

NetworkSettings small_network() {
  return {.points = {200, 70, 20},
          .radii = {0.16, 0.27, 0.5},
          .widths = {6, 9, 17},
          .down_blocks = {2, 1, 1},
          .up_blocks = {1, 1, 0},
          .neighbours = 14,
          .descriptor_channels = 40,
          .matching_channels = 8,
          .map_size = 12,
          .commuted_descriptors = 3,
          .teacher_sigma = 0.03,
          .steps = 4,
          .groups_per_step = 2};
}

ShapeTable<TrainingShape> blob_collection(const Communicator& comm, int count,
                                          const NetworkSettings& settings) {
  ShapeTable<TrainingShape> shapes(count);
  for (const int index : owned_shapes(comm, count)) {
    shapes[index] = Blob(index, 3).training_shape(settings);
  }
  return shapes;
}

}  // namespace morphvq
