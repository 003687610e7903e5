#include "morphvq/hsn/charts.hpp"

#include <algorithm>
#include <limits>
#include <queue>

#include "morphvq/base/error.hpp"
#include "morphvq/mesh/vector_heat.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

constexpr double unreached = std::numeric_limits<double>::infinity();

/// Distances and their points, the nearest on top.
using Front = std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>,
                                  std::greater<>>;

[[noreturn]] void refuse_pieces() {
  throw InputError("the network needs a mesh in one piece; remove or join the loose parts.");
}

/// Keeps, of the points that it is shown, those that a reach asks for.
class ChartMaker {
 public:
  ChartMaker(int centre, const ChartReach& reach) : centre_(centre), reach_(reach) {}

  void show(int point, Tangent position, Tangent transport) {
    const double square = position.real() * position.real() + position.imag() * position.imag();
    const ChartPoint seen{point, std::complex<float>(position), std::complex<float>(transport)};
    if (point < centre_ && square < reach_.radius * reach_.radius)
      chart_.neighbours.push_back(seen);
    if (point < reach_.coarser && square < parent_square_) {
      parent_square_ = square;
      chart_.parent = seen;
    }
  }

  [[nodiscard]] bool has_parent() const {
    return reach_.coarser == 0 || parent_square_ < unreached;
  }

  [[nodiscard]] Chart finish() {
    if (!has_parent()) refuse_pieces();
    chart_.neighbours.shrink_to_fit();
    return std::move(chart_);
  }

 private:
  int centre_;
  ChartReach reach_;
  double parent_square_ = unreached;
  Chart chart_;
};

/// For each label, the others that it shares an edge of the mesh with.
std::vector<Indices> touching(const Faces& faces, std::size_t labels, const auto& label_of) {
  std::vector<Indices> others(labels);
  const auto join = [&](int a, int b) {
    if (a != b && std::ranges::find(others[a], b) == others[a].end()) others[a].push_back(b);
  };
  for (const auto face : faces.rowwise()) {
    for (int corner = 0; corner < 3; ++corner) {
      join(label_of(face[corner]), label_of(face[(corner + 1) % 3]));
      join(label_of(face[(corner + 1) % 3]), label_of(face[corner]));
    }
  }
  return others;
}

struct Join {
  int to;
  double length;
  Tangent outward;   ///< In the frame of the sample that has this join.
  Tangent homeward;  ///< Carries tangents from `to` into that frame.
};

std::vector<std::vector<Join>> sample_joins(const SampledSurface& surface, const Indices& cells) {
  const std::vector<Indices> others = touching(surface.mesh.faces, surface.vertices.size(),
                                               [&](int vertex) { return cells[vertex]; });
  std::vector<std::vector<Join>> joins(others.size());
  for (std::size_t from = 0; from < others.size(); ++from) {
    for (const int to : others[from]) {
      const int tail = surface.vertices[from];
      const int head = surface.vertices[to];
      const Point offset = surface.mesh.vertices.row(head) - surface.mesh.vertices.row(tail);
      const Tangent outward = surface.frames.flatten(tail, offset);
      const Tangent backward = surface.frames.flatten(head, -offset);
      joins[from].push_back({to, offset.norm(), outward, edge_transport(backward, outward)});
    }
  }
  return joins;
}

/// Dijkstra's search, in which a sample takes the mean of the positions and transports that its
/// settled neighbours propose.
class Unfolder {
 public:
  explicit Unfolder(std::vector<std::vector<Join>> joins)
      : joins_(std::move(joins)), states_(joins_.size()) {}

  Chart chart(int centre, const ChartReach& reach) {
    ChartMaker maker(centre, reach);
    Front front;
    states_[centre] = {.centre = centre, .path = 0, .weight = 1, .position = 0, .transport = 1};
    front.emplace(0, centre);
    while (!front.empty() && (front.top().first < reach.radius || !maker.has_parent())) {
      const int sample = front.top().second;
      front.pop();
      State& state = states_[sample];
      if (state.settled) continue;
      state.settled = true;
      state.position /= state.weight;
      state.transport = direction(state.transport);
      maker.show(sample, state.position, state.transport);
      for (const Join& join : joins_[sample]) propose(state, join, front);
    }
    return maker.finish();
  }

 private:
  struct State {
    int centre = -1;  ///< Of the search that last came here.
    bool settled = false;
    double path = unreached;
    double weight = 0;
    Tangent position = 0;
    Tangent transport = 0;
  };

  void propose(const State& from, const Join& join, Front& front) {
    // A path along joins zigzags, but by less than this.
    constexpr double most_detour = 1.25;
    State& state = states_[join.to];
    if (state.centre != from.centre) state = {.centre = from.centre};
    if (state.settled) return;
    const double weight = 1 / (join.length * join.length + 1e-12);
    state.weight += weight;
    state.position += weight * (from.position + from.transport * join.outward);
    state.transport += weight * from.transport * join.homeward;
    const double path = from.path + join.length / most_detour;
    if (path < state.path) {
      state.path = path;
      front.emplace(path, join.to);
    }
  }

  std::vector<std::vector<Join>> joins_;
  std::vector<State> states_;
};

}  // namespace

Indices surface_cells(const SampledSurface& surface) {
  const Points& vertices = surface.mesh.vertices;
  const std::vector<Indices> others =
      touching(surface.mesh.faces, vertices.rows(), [](int vertex) { return vertex; });
  Indices cells(vertices.rows(), -1);
  std::vector<double> paths(vertices.rows(), unreached);
  Front front;
  for (int sample = 0; sample < std::ssize(surface.vertices); ++sample) {
    cells[surface.vertices[sample]] = sample;
    paths[surface.vertices[sample]] = 0;
    front.emplace(0, surface.vertices[sample]);
  }
  while (!front.empty()) {
    const auto [path, vertex] = front.top();
    front.pop();
    if (path > paths[vertex]) continue;
    for (const int other : others[vertex]) {
      const double onward = path + (vertices.row(other) - vertices.row(vertex)).norm();
      if (onward >= paths[other]) continue;
      paths[other] = onward;
      cells[other] = cells[vertex];
      front.emplace(onward, other);
    }
  }
  if (std::ranges::min(cells) < 0) refuse_pieces();
  return cells;
}

std::vector<Chart> local_charts(const SampledSurface& surface, const Indices& cells,
                                std::span<const ChartReach> reaches) {
  Unfolder unfolder(sample_joins(surface, cells));
  std::vector<Chart> charts(reaches.size());
  for (int centre = 0; centre < std::ssize(reaches); ++centre) {
    charts[centre] = unfolder.chart(centre, reaches[centre]);
  }
  return charts;
}

std::vector<Chart> vector_heat_charts(const SampledSurface& surface,
                                      std::span<const ChartReach> reaches) {
  const VectorHeat heat(surface.mesh, surface.frames);
  constexpr int batch_size = VectorHeat::batch_size;
  const int count = static_cast<int>(reaches.size());
  std::vector<Chart> charts(count);
  parallel_for((count + batch_size - 1) / batch_size, [&](int batch) {
    int centre = batch * batch_size;
    const auto sources = surface.vertices.subspan(centre, std::min(batch_size, count - centre));
    for (const LogMap& map : heat.log_maps(sources)) {
      ChartMaker maker(centre, reaches[centre]);
      for (int point = 0; point < centre; ++point) {
        const int vertex = surface.vertices[point];
        maker.show(point, map.positions[vertex], map.transports[vertex]);
      }
      charts[centre++] = maker.finish();
    }
  });
  return charts;
}

}  // namespace morphvq
