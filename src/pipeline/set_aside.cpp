#include "morphvq/pipeline/set_aside.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "morphvq/base/dense.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

Job job_for(Job job, const Indices& shapes, int count) {
  job.collection = job.collection.select({shapes.begin(), shapes.begin() + count});
  return job;
}

}  // namespace

SetAside::Order SetAside::order_of(const Job& job, const RunState& screened) {
  const Indices all = first_indices(job.size());
  Indices shapes = all;
  const auto aside = std::stable_partition(shapes.begin(), shapes.end(), [&](int shape) {
    return !screened.summaries[shape].flagged &&
           std::ranges::count(screened.posed_alone, shape) == 0;
  });
  const auto modelled = static_cast<int>(aside - shapes.begin());
  if (!job.settings.anchored || modelled < min_specimens) return {all, job.size()};
  return {shapes, modelled};
}

SetAside::SetAside(const Job& job, const RunState& screened)
    : order_(order_of(job, screened)),
      without_(job_for(job, order_.shapes, order_.modelled)),
      with_(job_for(job, order_.shapes, job.size())) {}

FittedGraph SetAside::among_modelled(const FittedGraph& graph) const {
  Indices number_of(order_.shapes.size(), -1);
  for (int number = 0; number < order_.modelled; ++number)
    number_of[order_.shapes[number]] = number;
  FittedGraph left;
  for (std::size_t e = 0; e < graph.pairs.size(); ++e) {
    const Pair pair{number_of[graph.pairs[e].first], number_of[graph.pairs[e].second]};
    if (pair.first < 0 || pair.second < 0) continue;
    left.pairs.push_back(pair);
    left.fits.push_back(graph.fits[e]);
  }
  return left;
}

void SetAside::rejoin(const RunState& screened, RunState& state) const {
  Poses& poses = state.alignment.poses;
  Eigen::Matrix3d change = Eigen::Matrix3d::Zero();
  for (int shape = 0; shape < without_.size(); ++shape) {
    change += screened.alignment.poses[order_.shapes[shape]].transpose() * poses[shape];
  }
  for (int shape = 0; shape < with_.size(); ++shape) {
    const int before = order_.shapes[shape];
    if (shape >= without_.size()) {
      poses.emplace_back(screened.alignment.poses[before] * nearest_orthogonal(change));
    }
    state.summaries.push_back(screened.summaries[before]);
    state.summaries.back().mirrored = poses[shape].determinant() < 0;
    state.same_surface.push_back(screened.same_surface[before]);
  }
  state.limits = screened.limits;
  state.deformations.resize(with_.size());
  state.descriptors.resize(with_.size());
  state.maps.resize(with_.size());
  if (!is_empty()) match_pseudolandmarks(state);
}

void SetAside::match_pseudolandmarks(RunState& state) const {
  std::vector<Indices>& points = state.alignment.pseudolandmarks;
  const auto cloud = [&](int shape, const auto& rows) {
    return normalised_cloud(load_posed_surface(with_, state, shape)
                                .mesh.vertices(rows, Eigen::all)
                                .template cast<float>());
  };
  const int central = choose_panel(state.signatures, first_indices(without_.size()), 1).front();
  const Matrix model = cloud(central, points[central]);
  points.resize(with_.size());
  for (const int shape : with_.owned()) {
    if (shape < without_.size()) continue;
    points[shape] =
        refine_fit(model, cloud(shape, Eigen::seqN(0, model.rows())), Eigen::Matrix3d::Identity())
            .match;
  }
}

}  // namespace morphvq
