#pragma once
#include "morphvq/hsn/training.hpp"

namespace morphvq {

/// A lopsided, bumpy sphere of unit area. Blobs of one resolution correspond vertex by vertex.
struct Blob {
  Blob(int index, int subdivisions);
  /// Its latent positions are those on the round sphere, so the teacher knows the true maps.
  [[nodiscard]] TrainingShape training_shape(const NetworkSettings& settings) const;

  TriangleMesh mesh;
  Points on_sphere;
  Indices samples;
};

/// Three narrow levels, for blobs of 642 vertices.
[[nodiscard]] NetworkSettings small_network();

/// This rank's entries are filled.
[[nodiscard]] ShapeTable<TrainingShape> blob_collection(const Communicator& comm, int count,
                                                        const NetworkSettings& settings);

}  // namespace morphvq
