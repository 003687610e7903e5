#include "morphvq/hsn/surface_graph.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "morphvq/base/random.hpp"
#include "morphvq/hsn/charts.hpp"
#include "morphvq/mesh/laplacian.hpp"

namespace morphvq {
namespace {

using kernels::bands;

constexpr std::uint32_t turn = 1U << kernels::angle_bits;

Indices level_sizes(const NetworkSettings& settings, std::size_t available) {
  const long finest = settings.points.front();
  const long used = std::min(finest, static_cast<long>(available));
  Indices sizes;
  for (const int points : settings.points) {
    sizes.push_back(static_cast<int>(std::max(1L, points * used / finest)));
  }
  return sizes;
}

/// A point's chart serves every level that it is in, and finds its parent in the first that it is
/// not in.
std::vector<ChartReach> chart_reaches(const Indices& sizes, const std::vector<double>& radii) {
  std::vector<ChartReach> reaches(sizes.front());
  for (std::size_t level = 0; level < sizes.size(); ++level) {
    const int coarser = level + 1 < sizes.size() ? sizes[level + 1] : 0;
    for (int point = 0; point < sizes[level]; ++point) {
      reaches[point] = {std::max(reaches[point].radius, radii[level]), coarser};
    }
  }
  return reaches;
}

/// Two opposite edges.
struct DiscPair {
  int centre;
  int band;
  std::uint32_t fraction;
  const ChartPoint* other;
};

/// Pairs are taken in random order while both ends have room, which samples crowded discs evenly
/// out to the rim and keeps the lists symmetric.
std::vector<DiscPair> disc_pairs(std::span<const Chart> charts, double radius, int most) {
  constexpr double full_fraction = (1 << kernels::fraction_bits) - 1;
  std::vector<DiscPair> pairs;
  for (int centre = 0; centre < std::ssize(charts); ++centre) {
    for (const ChartPoint& other : charts[centre].neighbours) {
      const double ring = std::abs(other.position) / radius * bands;
      if (ring >= bands) continue;
      const int band = static_cast<int>(ring);
      const auto fraction = static_cast<std::uint32_t>(std::lround((ring - band) * full_fraction));
      pairs.push_back({centre, band, fraction, &other});
    }
  }
  Random random(0, "disc neighbours");
  Indices room(charts.size(), most);
  const int count = static_cast<int>(pairs.size());
  std::vector<bool> taken(count);
  Indices order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int left = count; left > 0; --left) {
    const int index = std::exchange(order[random.below(left)], order[left - 1]);
    int& here = room[pairs[index].centre];
    int& there = room[pairs[index].other->point];
    if (here == 0 || there == 0) continue;
    taken[index] = true;
    --here;
    --there;
  }
  std::vector<DiscPair> kept;
  for (int index = 0; index < count; ++index) {
    if (taken[index]) kept.push_back(pairs[index]);
  }
  return kept;
}

std::uint32_t packed_angle(std::complex<float> z) {
  return static_cast<std::uint32_t>(std::lround(std::arg(z) / (2 * std::numbers::pi) * turn));
}

void fill_discs(const std::vector<DiscPair>& pairs, GraphLevel& level) {
  level.starts.assign(level.point_count() * bands + 1, 0);
  for (const DiscPair& pair : pairs) {
    ++level.starts[pair.centre * bands + pair.band + 1];
    ++level.starts[pair.other->point * bands + pair.band + 1];
  }
  std::partial_sum(level.starts.begin(), level.starts.end(), level.starts.begin());
  level.links.resize(2 * pairs.size());
  level.angles.resize(2 * pairs.size());
  Indices next = level.starts;
  Vector disc_areas = level.areas;
  for (const DiscPair& pair : pairs) {
    const auto add_edge = [&](int i, int j, std::uint32_t theta, std::uint32_t phi) {
      const int edge = next[i * bands + pair.band]++;
      level.links[edge] = static_cast<std::uint32_t>(j) << kernels::fraction_bits | pair.fraction;
      level.angles[edge] = theta << kernels::angle_bits | phi % turn;
      disc_areas[i] += level.areas[j];
    };
    const std::uint32_t theta = packed_angle(pair.other->position);
    const std::uint32_t phi = packed_angle(pair.other->transport);
    add_edge(pair.centre, pair.other->point, theta, phi);
    add_edge(pair.other->point, pair.centre, theta + turn / 2 - phi, turn - phi);
  }
  level.inverse_disc_areas = disc_areas.cwiseInverse();
}

/// Ties each point to its parent among the first `coarser`, and returns the parents' areas.
Vector fill_pooling(std::span<const Chart> charts, int coarser, GraphLevel& level) {
  const auto parent_of = [&](int point) {
    return point < coarser ? ChartPoint{point, 0, 1} : charts[point].parent;
  };
  const int points = level.point_count();
  Vector areas = Vector::Zero(coarser);
  Indices& starts = level.children.starts;
  starts.assign(coarser + 1, 0);
  for (int point = 0; point < points; ++point) {
    areas[parent_of(point).point] += level.areas[point];
    ++starts[parent_of(point).point + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Indices next = starts;
  level.children.links.resize(points);
  for (int point = 0; point < points; ++point) {
    const auto [parent, position, down] = parent_of(point);
    const float share = 1.0F / static_cast<float>(starts[parent + 1] - starts[parent]);
    level.parents.links.push_back({parent, down.real(), down.imag(), share});
    level.children.links[next[parent]++] = {point, down.real(), -down.imag(), share};
  }
  level.parents.starts.resize(points + 1);
  std::iota(level.parents.starts.begin(), level.parents.starts.end(), 0);
  return areas;
}

}  // namespace

std::vector<GraphLevel> surface_graph(const TriangleMesh& mesh, const TangentFrames& frames,
                                      const Indices& samples, const NetworkSettings& settings) {
  const Indices sizes = level_sizes(settings, samples.size());
  const SampledSurface surface{mesh, frames, std::span(samples).first(sizes.front())};
  const Indices cells = surface_cells(surface);
  const std::vector<ChartReach> reaches = chart_reaches(sizes, settings.radii);
  const std::vector<Chart> all_charts = settings.vector_heat
                                            ? vector_heat_charts(surface, reaches)
                                            : local_charts(surface, cells, reaches);

  std::vector<GraphLevel> levels(sizes.size());
  levels.front().areas = Vector::Zero(sizes.front());
  const Vector mass = lumped_mass(mesh).cast<float>();
  for (Index v = 0; v < mass.size(); ++v) levels.front().areas[cells[v]] += mass[v];
  for (std::size_t l = 0; l < levels.size(); ++l) {
    const auto charts = std::span(all_charts).first(sizes[l]);
    fill_discs(disc_pairs(charts, settings.radii[l], settings.neighbours), levels[l]);
    if (l + 1 < levels.size()) levels[l + 1].areas = fill_pooling(charts, sizes[l + 1], levels[l]);
  }
  return levels;
}

}  // namespace morphvq
