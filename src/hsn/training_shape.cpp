#include "morphvq/hsn/training_shape.hpp"

#include <fmt/format.h>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/error.hpp"

namespace morphvq {
namespace {

Matrix network_inputs(const SurfaceFields& fields, const Indices& points,
                      const NetworkSettings& settings) {
  // A bone of unit area is about half a unit across; the other inputs are of unit size.
  constexpr float position_scale = 2;
  const auto of = [&](const Matrix& field) { return field(points, Eigen::all); };
  const auto constant = Vector::Ones(std::ssize(points));
  Matrix inputs(points.size(), input_channels(settings));
  if (settings.local_inputs) {
    inputs << constant, of(fields.max_curvature), of(fields.min_curvature),
        of(fields.anisotropy).rowwise().norm(), of(fields.normals), of(fields.curvature);
  } else {
    inputs << constant, position_scale * of(fields.positions);
  }
  return inputs;
}

/// (Φᵀ A Φ)⁻¹ Φᵀ A.
Matrix least_squares_projector(const Matrix& basis, const Vector& areas) {
  const Matrix weighted = areas.asDiagonal() * basis;
  const MatrixD gram = transposed_product(weighted, basis).cast<double>();
  const MatrixD inverse =
      solve_positive_definite(gram, MatrixD::Identity(gram.rows(), gram.cols()));
  return product_transposed(inverse.cast<float>(), weighted);
}

}  // namespace

TrainingShape make_training_shape(const TriangleMesh& mesh, const SurfaceFields& fields,
                                  const Indices& samples, const NetworkSettings& settings) {
  const Eigenbasis& basis = fields.basis;
  const Index largest_map = std::min(basis.values.size(), std::ssize(samples) / 2);
  if (settings.map_size > largest_map) {
    throw InputError(fmt::format(
        "the network's map_size is {}, but {} vertices with {} eigenfunctions allow only {}. "
        "Lower map_size, or raise those.",
        settings.map_size, samples.size(), basis.values.size(), largest_map));
  }
  TrainingShape shape;
  shape.levels =
      surface_graph(mesh, tangent_frames(fields.normals.cast<double>()), samples, settings);
  const GraphLevel& finest = shape.levels.front();
  const Indices points(samples.begin(), samples.begin() + finest.point_count());
  shape.inputs = network_inputs(fields, points, settings);
  shape.values = basis.values.head(settings.map_size);
  shape.basis = basis.vectors(points, Eigen::seqN(0, settings.map_size));
  shape.projector = least_squares_projector(shape.basis, finest.areas);
  return shape;
}

}  // namespace morphvq
