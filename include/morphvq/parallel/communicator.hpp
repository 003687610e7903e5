#pragma once
#include <span>
#include <vector>

#include "morphvq/parallel/packing.hpp"

namespace morphvq {

/// Starts MPI, and ends it. Only the thread that made the session may use a Communicator.
class MpiSession {
 public:
  MpiSession();
  ~MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
};

/// The ranks that work together. Apart from the queries and abort(), every member is collective:
/// all ranks call it, in the same order.
class Communicator {
 public:
  /// All ranks of the job.
  [[nodiscard]] static Communicator world();
  /// This rank alone.
  [[nodiscard]] static Communicator self() { return {0, 1}; }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// Allreduces in place.
  void sum(std::span<float> values) const;
  void sum(std::span<double> values) const;
  void max(std::span<double> values) const;
  [[nodiscard]] double sum(double value) const;
  [[nodiscard]] double max(double value) const;
  void barrier() const;

  /// Sends outgoing[r] to rank r; returns what each rank sent here.
  [[nodiscard]] std::vector<Bytes> exchange(std::vector<Bytes> outgoing) const;

  /// Every rank's value, by rank.
  template <class T>
  [[nodiscard]] std::vector<T> gather_all(const T& value) const {
    Bytes mine;
    Packer{mine}(value);
    std::vector<T> all;
    for (const Bytes& bytes : gather_bytes(mine)) all.push_back(Unpacker(bytes).take<T>());
    return all;
  }

  /// One rank's value, on every rank.
  template <class T>
  [[nodiscard]] T broadcast(const T& value, int from = 0) const {
    Bytes bytes;
    if (rank_ == from) Packer{bytes}(value);
    broadcast_bytes(bytes, from);
    return Unpacker(bytes).take<T>();
  }

  /// How many ranks share this rank's node, itself included.
  [[nodiscard]] int ranks_on_node() const;
  /// How many of those have a lower rank.
  [[nodiscard]] int rank_on_node() const;

  /// Ends every rank of the job, from any one of them.
  [[noreturn]] void abort(int status) const;

 private:
  Communicator(int rank, int size) : rank_(rank), size_(size) {}
  [[nodiscard]] std::vector<Bytes> gather_bytes(const Bytes& mine) const;
  void broadcast_bytes(Bytes& bytes, int from) const;

  int rank_;
  int size_;
};

}  // namespace morphvq
