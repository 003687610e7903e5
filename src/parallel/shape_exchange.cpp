#include "morphvq/parallel/shape_exchange.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/parallel/threads.hpp"

namespace morphvq {

Indices owned_shapes(const Communicator& comm, std::size_t shape_count) {
  Indices owned;
  for (int shape = comm.rank(); shape < static_cast<int>(shape_count); shape += comm.size()) {
    owned.push_back(shape);
  }
  return owned;
}

Matrix rows_of_all(const Communicator& comm, std::size_t shape_count,
                   const std::function<Vector(int shape)>& row) {
  const Indices owned = owned_shapes(comm, shape_count);
  ShapeTable<Vector> rows(shape_count);
  parallel_for(owned.size(), [&](int i) { rows[owned[i]] = row(owned[i]); });
  share_with_all(comm, rows);
  Matrix stacked(rows.size(), rows.front().size());
  for (Index shape = 0; shape < stacked.rows(); ++shape) stacked.row(shape) = rows[shape];
  return stacked;
}

ShapeExchange::ShapeExchange(const Communicator& comm, Indices needed)
    : comm_(comm), borrowed_(comm.size()) {
  std::sort(needed.begin(), needed.end());
  needed.erase(std::unique(needed.begin(), needed.end()), needed.end());
  for (const int shape : needed) {
    const int owner = owner_of(comm, shape);
    if (owner != comm.rank()) borrowed_[owner].push_back(shape);
  }
  std::vector<Bytes> requests(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) Packer{requests[rank]}(borrowed_[rank]);
  for (const Bytes& request : comm.exchange(std::move(requests))) {
    lent_.push_back(Unpacker(request).take<Indices>());
  }
  constexpr int shapes_a_round = 64;
  std::size_t lent = 0;
  std::size_t borrowed = 0;
  for (int rank = 0; rank < comm.size(); ++rank) {
    lent += lent_[rank].size();
    borrowed += borrowed_[rank].size();
  }
  const double busiest = comm.max(static_cast<double>(std::max(lent, borrowed)));
  rounds_ = static_cast<int>(std::ceil(busiest / shapes_a_round));
}

std::span<const int> ShapeExchange::in_round(const Indices& shapes, int round) const {
  const auto start = [&](int of) { return shapes.begin() + std::ssize(shapes) * of / rounds_; };
  return {start(round), start(round + 1)};
}

bool ShapeExchange::is_lent(int shape) const {
  return std::any_of(lent_.begin(), lent_.end(), [&](const Indices& shapes) {
    return std::binary_search(shapes.begin(), shapes.end(), shape);
  });
}

void ShapeExchange::sum_to_owners(ShapeTable<Matrix>& table) const {
  transfer(table, borrowed_, lent_,
           [](Unpacker& unpack, Matrix& entry) { entry += unpack.take<Matrix>(); });
}

}  // namespace morphvq
