#include "morphvq/parallel/shape_exchange.hpp"

#include <algorithm>

namespace morphvq {

Indices owned_shapes(const Communicator& comm, std::size_t shape_count) {
  Indices owned;
  for (int shape = 0; shape < static_cast<int>(shape_count); ++shape) {
    if (owner_of(comm, shape) == comm.rank()) owned.push_back(shape);
  }
  return owned;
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
