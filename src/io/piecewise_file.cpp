#include "morphvq/io/piecewise_file.hpp"

#include <numeric>

#include "morphvq/io/joint_file.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {

void write_in_pieces(const Communicator& comm, const std::filesystem::path& file,
                     const std::string& head, int count,
                     const std::function<std::string(int)>& piece) {
  const Indices mine = owned_shapes(comm, count);
  ShapeTable<std::string> pieces(count);
  ShapeTable<std::uint64_t> starts(count);
  parallel_for(mine.size(), [&](int i) {
    pieces[mine[i]] = piece(mine[i]);
    pieces[mine[i]].shrink_to_fit();
    starts[mine[i]] = pieces[mine[i]].size();
  });
  share_with_all(comm, starts);
  starts.insert(starts.begin(), comm.broadcast(head.size()));
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  write_jointly(comm, file, starts.back(), [&](const WriteAt& write_at) {
    if (comm.is_root()) write_at(0, std::as_bytes(std::span(head)));
    for (const int number : mine)
      write_at(starts[number], std::as_bytes(std::span(pieces[number])));
  });
}

}  // namespace morphvq
