#include "morphvq/pipeline/borrowed_network.hpp"

#include <fmt/format.h>

#include "morphvq/align/newcomer_pose.hpp"
#include "morphvq/base/median.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/admission.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

/// Of either run, to compare their frames by.
constexpr int frame_witnesses = 10;

/// work(samples) for a few central shapes of the job, on every rank.
template <class T>
std::vector<T> on_central_shapes(const Job& job, const RunState& state, const auto& work) {
  const Indices shapes = choose_panel(state.signatures, first_indices(job.size()), frame_witnesses);
  ShapeTable<T> results(job.size());
  parallel_for(shapes.size(), [&](int i) {
    if (owner_of(job.comm, shapes[i]) != job.comm.rank()) return;
    results[shapes[i]] = work(oriented_vertices(load_posed_surface(job, state, shapes[i]).mesh));
  });
  share_with_all(job.comm, results);
  return pick(results, shapes);
}

/// Symmetric bones fit with either hand, and are then left as they are.
Eigen::Matrix3d rough_network_turn(const Job& job, const RunState& state,
                                   const std::vector<OrientedSamples>& examples) {
  std::vector<RigidFit> same_hand;
  std::vector<RigidFit> other_hand;
  for (const PairFit& fit : on_central_shapes<PairFit>(
           job, state, [&](const auto& samples) { return rough_pose_among(samples, examples); })) {
    same_hand.push_back(fit.same_hand);
    other_hand.push_back(fit.other_hand);
  }
  const RigidFit kept = agreed_fit(same_hand);
  const RigidFit mirrored = agreed_fit(other_hand);
  return kept.distance > (1 + clear_hand_margin) * mirrored.distance ? mirrored.turn : kept.turn;
}

}  // namespace

BorrowedNetwork borrow_network(const std::filesystem::path& run, Settings& settings) {
  if (!settings.learn) {
    throw InputError(
        "--network gives a network to settings that use none, such as --preset fast. Drop one of "
        "them.");
  }
  const Store analysis = open_analysis(run);
  const Settings trained =
      parse_settings(analysis.read<std::string>("settings"), analysis_file(run).string());
  if (!analysis.has("network/turn")) {
    throw InputError(fmt::format("{} holds no trained network. Name a run of the default preset.",
                                 run.string()));
  }
  if (trained.anchored != settings.anchored) {
    throw InputError(fmt::format(
        "the network of {} was trained {} anchors (preset {}), and serves only such runs. Use its "
        "settings, or drop --network.",
        run.string(), trained.anchored ? "with" : "without", trained.preset));
  }
  settings.network = trained.network;
  BorrowedNetwork borrowed{analysis.read<TrainedNetwork>("network"),
                           central_members(analysis, frame_witnesses)};
  const auto turn = analysis.read<Eigen::Matrix3d>("network/turn");
  for (OrientedSamples& example : borrowed.examples) example = turned_samples(example, turn);
  return borrowed;
}

Eigen::Matrix3d turn_for_network(const Job& job, const RunState& state,
                                 const BorrowedNetwork& borrowed) {
  const std::vector<OrientedSamples>& examples = borrowed.examples;
  const Eigen::Matrix3d rough = rough_network_turn(job, state, examples);
  const int points =
      std::min<int>(job.settings.align.fine_points, examples.front().positions.rows());
  const auto fits = on_central_shapes<RigidFit>(job, state, [&](const OrientedSamples& samples) {
    const Eigen::Matrix3d turn = settle_pose_among(samples, examples, rough, points).turn;
    return RigidFit{
        turn, screen_newcomer(turned_samples(samples, turn), examples, 0).misfits.front().overall};
  });
  std::vector<double> misfits(fits.size());
  std::ranges::transform(fits, misfits.begin(), &RigidFit::distance);
  if (median(misfits) > unlike_any_relative) {
    throw SharedInputError(fmt::format(
        "these bones are of another kind than those that --network was trained on: they lie "
        "{:.3f} √area from them, and relatives within {}. Repeat the command without --network; "
        "the work so far is kept.",
        median(misfits), unlike_any_relative));
  }
  return agreed_fit(fits).turn;
}

}  // namespace morphvq
