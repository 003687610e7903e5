#include <algorithm>
#include <limits>
#include <tuple>

#include "disjoint_sets.hpp"
#include "morphvq/parallel/pair_graph.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

/// Links are in a strict order, so that ties fall alike on every rank.
struct Link {
  float squared_length = std::numeric_limits<float>::infinity();
  Pair pair;

  [[nodiscard]] bool operator<(const Link& other) const {
    return std::tie(squared_length, pair.first, pair.second) <
           std::tie(other.squared_length, other.pair.first, other.pair.second);
  }
};
using Links = std::vector<Link>;

/// For each of `shapes`, its `count` shortest links to other groups, rising, on every rank.
std::vector<Links> shortest_links(const Communicator& comm, const Eigen::ArrayXXf& signatures,
                                  const Indices& shapes, const Indices& group_of, int count) {
  ShapeTable<Links> found(shapes.size());
  const Indices mine = owned_shapes(comm, shapes.size());
  parallel_for(mine.size(), [&](int i) {
    const int shape = shapes[mine[i]];
    Eigen::ArrayXf squares = Eigen::ArrayXf::Zero(signatures.rows());
    for (const auto column : signatures.colwise()) squares += (column - column[shape]).square();
    Links& links = found[mine[i]];
    links.resize(count);
    for (int other = 0; other < squares.size(); ++other) {
      if (squares[other] >= links.back().squared_length || group_of[other] == group_of[shape]) {
        continue;
      }
      const Link link{squares[other], {std::min(shape, other), std::max(shape, other)}};
      links.pop_back();
      links.insert(std::upper_bound(links.begin(), links.end(), link), link);
    }
  });
  share_with_all(comm, found);
  return found;
}

/// The shortest link out of each group, at the place of its leader. The shapes' `nearest` links
/// settle most of that, and only a shape that could still do better looks at all others again.
Links links_out(const Communicator& comm, const Eigen::ArrayXXf& signatures,
                const std::vector<Links>& nearest, const Indices& group_of) {
  Links best(group_of.size());
  const auto offer = [&](int shape, const Link& link) {
    if (group_of[link.pair.first] == group_of[link.pair.second]) return;
    best[group_of[shape]] = std::min(best[group_of[shape]], link);
  };
  Indices unsure;
  for (int shape = 0; shape < std::ssize(nearest); ++shape) {
    for (const Link& link : nearest[shape]) offer(shape, link);
  }
  for (int shape = 0; shape < std::ssize(nearest); ++shape) {
    if (nearest[shape].back() < best[group_of[shape]]) unsure.push_back(shape);
  }
  const std::vector<Links> further = shortest_links(comm, signatures, unsure, group_of, 1);
  for (std::size_t i = 0; i < unsure.size(); ++i) offer(unsure[i], further[i].front());
  return best;
}

}  // namespace

Pairs neighbour_pairs(const Communicator& comm, const Matrix& signatures, int neighbours) {
  constexpr int least_kept = 16;
  const auto n = static_cast<int>(signatures.rows());
  if (n < 2) return {};
  const Eigen::ArrayXXf columns = signatures;
  DisjointSets joined(n);
  const Indices all = joined.leaders();
  const std::vector<Links> nearest =
      shortest_links(comm, columns, all, all, std::min(std::max(neighbours, least_kept), n - 1));
  Pairs pairs;
  // Borůvka's algorithm, in which each round at least halves the number of groups.
  for (std::size_t before = n; pairs.size() != before && std::ssize(pairs) < n - 1;) {
    before = pairs.size();
    for (const Link& link : links_out(comm, columns, nearest, joined.leaders())) {
      if (joined.join(link.pair.first, link.pair.second)) pairs.push_back(link.pair);
    }
  }
  for (const Links& links : nearest) {
    for (int i = 0; i < std::min(neighbours, n - 1); ++i) pairs.push_back(links[i].pair);
  }
  return tidied(std::move(pairs));
}

Pairs sparse_pairs(const Communicator& comm, const Matrix& signatures, int neighbours,
                   int random_partners, Random& random) {
  Pairs pairs = neighbour_pairs(comm, signatures, neighbours);
  const Pairs drawn = random_pairs(static_cast<int>(signatures.rows()), random_partners, random);
  pairs.insert(pairs.end(), drawn.begin(), drawn.end());
  return tidied(std::move(pairs));
}

}  // namespace morphvq
