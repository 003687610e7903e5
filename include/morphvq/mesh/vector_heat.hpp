#pragma once
#include <memory>
#include <span>
#include <vector>

#include "morphvq/mesh/tangent_frames.hpp"
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// The surface as one source vertex sees it; each member is (vertices).
struct LogMap {
  /// r exp(iθ) in the source's frame: the length and first direction of the geodesic to a vertex.
  Eigen::VectorXcd positions;
  /// The unit number that carries tangents along that geodesic, from a vertex to the source.
  Eigen::VectorXcd transports;
};

/// The vector heat method (Sharp, Soliman and Crane 2019). A short diffusion of one vector gives
/// parallel transport, and that of the outward directions gives the geodesics' tangents. The angle
/// between the two is θ, and r is the function whose gradient best fits the tangents. Errors are of
/// the order of an edge's length; angles are rougher from a source on the boundary.
class VectorHeat {
 public:
  /// Sources that share each pass over the factors.
  static constexpr int batch_size = 8;

  /// Factorises; the mesh is connected. Throws std::runtime_error if that fails.
  VectorHeat(const TriangleMesh& mesh, const TangentFrames& frames);
  ~VectorHeat();

  /// One for each of up to batch_size sources. Any thread may call.
  [[nodiscard]] std::vector<LogMap> log_maps(std::span<const int> sources) const;

 private:
  struct Operators;
  std::unique_ptr<const Operators> operators_;
};

}  // namespace morphvq
