#include "morphvq/io/piecewise_file.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "morphvq/io/atomic_file.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

/// The pieces from `first` to before `end` on the root, and nothing elsewhere.
std::vector<std::string> gather_pieces(const Communicator& comm, int first, int end,
                                       const std::function<std::string(int)>& piece) {
  std::vector<std::string> pieces(end - first);
  parallel_for(pieces.size(), [&](int i) {
    if (owner_of(comm, first + i) == comm.rank()) pieces[i] = piece(first + i);
  });
  std::vector<Bytes> outgoing(comm.size());
  for (int number = first; number < end && !comm.is_root(); ++number) {
    if (owner_of(comm, number) == comm.rank()) Packer{outgoing.front()}(pieces[number - first]);
  }
  const std::vector<Bytes> incoming = comm.exchange(std::move(outgoing));
  if (!comm.is_root()) return {};
  std::vector<Unpacker> from_rank(incoming.begin(), incoming.end());
  for (int number = first; number < end; ++number) {
    const int owner = owner_of(comm, number);
    if (owner != comm.rank()) from_rank[owner](pieces[number - first]);
  }
  return pieces;
}

}  // namespace

void write_in_pieces(const Communicator& comm, const std::filesystem::path& file,
                     const std::string& head, int count,
                     const std::function<std::string(int)>& piece) {
  constexpr int pieces_a_round = 256;
  std::ofstream stream;
  const auto pass_pieces = [&] {
    for (int first = 0; first < count; first += pieces_a_round) {
      const int end = std::min(count, first + pieces_a_round);
      for (const std::string& text : gather_pieces(comm, first, end, piece)) {
        if (!(stream << text)) fail_to_write(file, errno);
      }
    }
  };
  if (!comm.is_root()) {
    pass_pieces();
    return;
  }
  write_atomically(file, [&](const std::filesystem::path& aside) {
    stream.open(aside, std::ios::binary);
    if (!(stream << head)) fail_to_write(file, errno);
    pass_pieces();
    stream.close();
    if (!stream) fail_to_write(file, errno);
  });
}

}  // namespace morphvq
