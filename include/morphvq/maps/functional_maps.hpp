#pragma once
#include <vector>

#include "morphvq/maps/matches.hpp"
#include "morphvq/parallel/pair_partition.hpp"
#include "morphvq/parallel/shape_exchange.hpp"

namespace morphvq {

/// Both directions of a pair. fmap_12 is (k, k) and carries coefficients from shape 1 to shape 2.
struct PairMaps {
  Matrix fmap_12;
  Matrix fmap_21;

  static void fields(auto& self, auto&& visit) {
    visit("fmap_12", self.fmap_12);
    visit("fmap_21", self.fmap_21);
  }
};

/// Makes the functional maps of one rank's pairs from point matches, at any size up to that of the
/// bases. It keeps the sampled bases of the shapes that the pairs touch on the device.
class MapFitter {
 public:
  /// `bases` is (samples, k) for this rank's shapes. Collective.
  MapFitter(const Communicator& comm, kernels::Device& device, Pairs pairs,
            ShapeTable<Matrix> bases);

  /// Matches the rows of `features` (this rank's shapes, one row a sample) by nearest neighbours,
  /// and fits fmap_12 = argmin ‖Φ_2 C − Φ_1[p2p_21]‖ and its reverse. Collective.
  [[nodiscard]] std::vector<PairMaps> fit(ShapeTable<Matrix> features, int size) const;

 private:
  [[nodiscard]] std::vector<PairMaps> fit_in_batches(const ShapeTable<DeviceMatrix>& clouds,
                                                     const ShapeTable<Matrix>& inverse_grams,
                                                     Index size) const;

  Communicator comm_;
  kernels::Device& device_;
  Pairs pairs_;
  Indices shapes_;
  ShapeExchange exchange_;
  ShapeTable<MatrixD> grams_;  ///< Of this rank's shapes.
  ShapeTable<DeviceMatrix> device_bases_;
};

}  // namespace morphvq
