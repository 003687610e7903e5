#pragma once
#include <functional>
#include <span>
#include <vector>

#include "morphvq/base/matrix.hpp"
#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

/// One entry a shape of the collection. A rank fills only those that it owns or has fetched.
template <class T>
using ShapeTable = std::vector<T>;

[[nodiscard]] inline int owner_of(const Communicator& comm, int shape) {
  return shape % comm.size();
}
[[nodiscard]] Indices owned_shapes(const Communicator& comm, std::size_t shape_count);

/// Moves per-shape data between the ranks that own shapes and those that need them for their
/// pairs. Collective, like its members.
class ShapeExchange {
 public:
  /// `needed` may repeat shapes and name this rank's own.
  ShapeExchange(const Communicator& comm, Indices needed);

  /// Whether another rank needs this shape of this rank's. Not collective.
  [[nodiscard]] bool is_lent(int shape) const;

  /// Fills the needed entries from their owners.
  template <class T>
  void fetch(ShapeTable<T>& table) const {
    transfer(table, lent_, borrowed_, [](Unpacker& unpack, T& entry) { unpack(entry); });
  }

  /// Frees what fetch() brought. Not collective.
  template <class T>
  void release(ShapeTable<T>& table) const {
    for (const Indices& shapes : borrowed_) {
      for (const int shape : shapes) table[shape] = T{};
    }
  }

  /// Adds the needed entries to their owners' entries, in rank order.
  void sum_to_owners(ShapeTable<Matrix>& table) const;

 private:
  /// In rounds, so that messages never hold a second copy of a large table.
  template <class T, class Receive>
  void transfer(ShapeTable<T>& table, const std::vector<Indices>& sent,
                const std::vector<Indices>& received, Receive receive) const {
    for (int round = 0; round < rounds_; ++round) {
      std::vector<Bytes> outgoing(comm_.size());
      for (int rank = 0; rank < comm_.size(); ++rank) {
        for (const int shape : in_round(sent[rank], round)) Packer{outgoing[rank]}(table[shape]);
      }
      const std::vector<Bytes> incoming = comm_.exchange(std::move(outgoing));
      for (int rank = 0; rank < comm_.size(); ++rank) {
        Unpacker unpack(incoming[rank]);
        for (const int shape : in_round(received[rank], round)) receive(unpack, table[shape]);
      }
    }
  }
  [[nodiscard]] std::span<const int> in_round(const Indices& shapes, int round) const;

  Communicator comm_;
  std::vector<Indices> borrowed_;  ///< By owner: its shapes that this rank needs.
  std::vector<Indices> lent_;      ///< By rank: this rank's shapes that it needs.
  int rounds_ = 0;
};

/// Fills every entry on every rank. For small entries only.
template <class T>
void share_with_all(const Communicator& comm, ShapeTable<T>& table) {
  std::vector<T> mine;
  for (const int shape : owned_shapes(comm, table.size())) mine.push_back(std::move(table[shape]));
  auto by_rank = comm.gather_all(mine);
  std::vector<std::size_t> next(comm.size(), 0);
  for (int shape = 0; shape < std::ssize(table); ++shape) {
    const int owner = owner_of(comm, shape);
    table[shape] = std::move(by_rank[owner][next[owner]++]);
  }
}

/// A short row for every shape, each made by a thread of its owner, on every rank. Collective.
[[nodiscard]] Matrix rows_of_all(const Communicator& comm, std::size_t shape_count,
                                 const std::function<Vector(int shape)>& row);

}  // namespace morphvq
