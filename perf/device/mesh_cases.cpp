#include <stdexcept>

#include "arrays.hpp"
#include "cases.hpp"
#include "morphvq/align/alignment.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/mesh/eigenbasis.hpp"
#include "morphvq/mesh/remesh.hpp"
#include "morphvq/mesh/repair.hpp"
#include "morphvq/mesh/sampling.hpp"
#include "morphvq/parallel/pair_graph.hpp"

namespace morphvq {
namespace {

struct SampledBone {
  Matrix coarse;
  Matrix fine;

  static void fields(auto& self, auto&& visit) {
    visit("coarse", self.coarse);
    visit("fine", self.fine);
  }
};

SampledBone sampled_bone(const std::filesystem::path& file) {
  const AlignSettings settings;
  const Points vertices = repair(read_mesh(file)).mesh.vertices;
  const Matrix samples =
      vertices(farthest_points(vertices, settings.fine_points), Eigen::all).cast<float>();
  return {normalised_cloud(samples.topRows(settings.coarse_points)), normalised_cloud(samples)};
}

}  // namespace

void eigenpairs_case(const Bench& bench) {
  constexpr int vertices = 12000;
  constexpr int count = 100;
  if (bench.meshes.size() != 1) throw std::invalid_argument("give one mesh");
  const TriangleMesh mesh = remesh(repair(read_mesh(bench.meshes.front())).mesh, vertices);
  Eigenbasis basis;
  time_calls(bench, [&] { basis = eigenbasis(mesh, count); });
  write_arrays(bench.folder / "mesh", mesh);
  write_arrays(bench.folder / "basis", basis);
}

void auto3dgm_case(const Bench& bench) {
  const auto count = static_cast<int>(bench.meshes.size());
  if (count < 2) throw std::invalid_argument("give two or more meshes");
  std::vector<SampledBone> bones;
  bones.reserve(count);
  for (const auto& file : bench.meshes) bones.push_back(sampled_bone(file));
  const Pairs pairs = all_pairs(count);
  std::vector<Eigen::Matrix3d> turns(pairs.size());
  std::vector<double> coarse(pairs.size());
  std::vector<double> fine;
  Indices tree;
  time_calls(bench, [&] {
    for (std::size_t e = 0; e < pairs.size(); ++e) {
      const PairFit fit = fit_pair(bones[pairs[e].first].coarse, bones[pairs[e].second].coarse);
      turns[e] = fit.best().turn;
      coarse[e] = fit.best().distance;
    }
    tree = spanning_tree(count, pairs, coarse);
    fine.clear();
    for (const int e : tree) {
      const auto [first, second] = pairs[e];
      fine.push_back(refine_fit(bones[first].fine, bones[second].fine, turns[e]).fit.distance);
    }
  });
  write_arrays(bench.folder / "bones", bones);
  write_arrays(bench.folder / "tree", tree);
  write_arrays(bench.folder / "coarse_distances", coarse);
  write_arrays(bench.folder / "fine_distances", fine);
}

}  // namespace morphvq
