#pragma once
#include <span>

#include "kernels/buffer.hpp"
#include "morphvq/parallel/shape_exchange.hpp"

namespace morphvq {

/// One rank's part of some vectors that run over all shapes, on its device.
struct VectorBlock {
  kernels::Buffer<float> values;  ///< A panel of (size, vectors) for each of BlockSpace::shapes().
  int vectors = 0;
};

/// The layout and the algebra of VectorBlocks with `size` entries a shape. Only what ranks must
/// tell each other passes through the host, so MPI need not know of devices.
///
/// Panels lie in three runs, so that any exchange is one copy each way: the shapes that only this
/// rank needs, those that it lends, and those that it borrows. Borrowed panels are scratch.
class BlockSpace {
 public:
  /// `needed` names once each shape that this rank's products touch. Collective.
  BlockSpace(const Communicator& comm, kernels::Device& device, int shape_count,
             const Indices& needed, int size);

  [[nodiscard]] const Communicator& comm() const { return comm_; }
  [[nodiscard]] kernels::Device& device() const { return device_; }
  [[nodiscard]] const ShapeExchange& exchange() const { return exchange_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] const Indices& shapes() const { return shapes_; }
  [[nodiscard]] std::span<const int> owned() const { return {shapes_.data(), first_borrowed_}; }
  [[nodiscard]] int owned_rows() const { return static_cast<int>(first_borrowed_) * size_; }

  /// Uninitialised.
  [[nodiscard]] VectorBlock allocate(int vectors) const;
  /// From (size, vectors) for each of this rank's shapes. Collective.
  [[nodiscard]] VectorBlock upload(const ShapeTable<Matrix>& panels) const;
  [[nodiscard]] ShapeTable<Matrix> download(const VectorBlock& block) const;

  /// Aᵀ B over all shapes, which are summed in double precision. Collective.
  [[nodiscard]] MatrixD inner_product(const VectorBlock& A, const VectorBlock& B) const;
  /// A R.
  [[nodiscard]] VectorBlock rotated(const VectorBlock& A, const MatrixD& R) const;

  /// Fills the borrowed panels from their owners. Collective.
  void fetch(VectorBlock& block) const;
  /// Adds the borrowed panels to their owners'. Collective.
  void sum_to_owners(VectorBlock& block) const;

 private:
  [[nodiscard]] ShapeTable<Matrix> read(const VectorBlock& block, std::size_t first,
                                        std::size_t end) const;
  void write(const ShapeTable<Matrix>& panels, std::size_t first, std::size_t end,
             VectorBlock& block) const;

  Communicator comm_;
  kernels::Device& device_;
  int shape_count_;
  int size_;
  ShapeExchange exchange_;
  Indices shapes_;
  std::size_t first_lent_ = 0;
  std::size_t first_borrowed_ = 0;
};

}  // namespace morphvq
