#include "morphvq/pipeline/admission.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "morphvq/align/newcomer_pose.hpp"
#include "morphvq/analysis/frozen_morphospace.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/stats/labels.hpp"
#include "morphvq/study/projection.hpp"

namespace morphvq {
namespace {

Vector low_spectrum(const Vector& eigenvalues) {
  constexpr int count = 16;
  return eigenvalues.segment(1, count).array().log();
}

Vector posed_signature(const Matrix& vertices) {
  constexpr Index most_points = 2000;
  return distance_signature(vertices.topRows(std::min(most_points, vertices.rows())));
}

Side side_of_common_frame(const Job& job, const RunState& state) {
  int votes_for_left = 0;
  for (int shape = 0; shape < job.size(); ++shape) {
    const Side side = job.collection.sides[shape];
    if (side == Side::unknown) continue;
    votes_for_left += (side == Side::left) != state.summaries[shape].mirrored ? 1 : -1;
  }
  if (votes_for_left == 0) return Side::unknown;
  return votes_for_left > 0 ? Side::left : Side::right;
}

/// The rows nearest to `row`, the nearest first.
Indices most_alike(const Matrix& rows, const Vector& row, std::size_t count) {
  const Vector squares = (rows.rowwise() - row.transpose()).rowwise().squaredNorm();
  Indices order = first_indices(rows.rows());
  std::ranges::stable_sort(order, {}, [&](int member) { return squares[member]; });
  order.resize(std::min(count, order.size()));
  return order;
}

std::vector<OrientedSamples> member_vertices(const Store& analysis, const Indices& members) {
  std::vector<OrientedSamples> surfaces;
  for (const int member : members) {
    surfaces.push_back(
        oriented_vertices(analysis.read<TriangleMesh>(specimen_path(member, "surface/mesh"))));
  }
  return surfaces;
}

struct ChosenHand {
  bool mirror = false;
  bool contradicts_side = false;
};

/// As hands_from_shapes() and hands_from_sides() decide for members.
ChosenHand choose_hand(const PairFit& fit, Side side, const Admission& admission) {
  const auto common = static_cast<Side>(admission.unmirrored_side);
  if (side == Side::unknown || common == Side::unknown)
    return {admission.handed && fit.prefers_mirror()};
  const bool as_stated = side != common;
  const bool is_clearly_wrong =
      admission.handed &&
      fit.with_mirror(as_stated).distance > (1 + clear_hand_margin) * fit.best().distance;
  return {is_clearly_wrong ? !as_stated : as_stated, is_clearly_wrong};
}

struct Admitted {
  Eigen::Matrix3d pose;
  Indices pseudolandmarks;
  SpecimenSummary summary;

  static void fields(auto& self, auto&& visit) {
    visit("pose", self.pose);
    visit("pseudolandmarks", self.pseudolandmarks);
    visit("summary", self.summary);
  }
};

/// Admits one specimen at a time, on any thread.
struct Doorkeeper {
  const Job& job;
  const Store& analysis;
  const std::vector<OrientedSamples>& central;
  Admission admission = analysis.read<Admission>("projection/admission");
  std::vector<std::string> names = analysis.read<std::vector<std::string>>("input/names");

  /// The panel may lack its relatives, which the spectrum finds in any pose.
  [[nodiscard]] PairFit rough_pose(int shape, const OrientedSamples& samples) const {
    constexpr std::size_t relatives = 4;
    const Vector spectrum = low_spectrum(basis_checkpoint(job, shape).load().values);
    auto others = member_vertices(analysis, most_alike(admission.spectra, spectrum, relatives));
    others.insert(others.end(), central.begin(), central.end());
    return rough_pose_among(samples, others);
  }

  [[nodiscard]] Indices pseudolandmarks_like(int member, const OrientedSamples& posed) const {
    const auto model = analysis.read<Matrix>(specimen_path(member, "variables/pseudolandmarks"));
    return refine_fit(normalised_cloud(model),
                      normalised_cloud(posed.positions.topRows(model.rows())),
                      Eigen::Matrix3d::Identity())
        .match;
  }

  [[nodiscard]] Admitted admit(int shape) const {
    constexpr std::size_t neighbour_count = 10;
    const PreparedSurface surface = surface_checkpoint(job, shape).load();
    const OrientedSamples samples = oriented_vertices(surface.mesh);
    const PairFit either = rough_pose(shape, samples);
    const Side side = job.collection.sides[shape];
    const ChosenHand hand = choose_hand(either, side, admission);
    const Eigen::Matrix3d& rough = either.with_mirror(hand.mirror).turn;
    const Indices neighbours =
        most_alike(admission.signatures, posed_signature(turned_samples(samples, rough).positions),
                   neighbour_count);
    const std::vector<OrientedSamples> others = member_vertices(analysis, neighbours);
    const SettledPose pose =
        settle_pose_among(samples, others, rough, job.settings.align.fine_points);
    const OrientedSamples posed = turned_samples(samples, pose.turn);

    SpecimenSummary summary = surface.summary;
    summary.mirrored = hand.mirror;
    const Screening screening = screen_newcomer(posed, others, admission.limits.duplicate_gap);
    record_verdict(judge_misfit(screening.misfits.front(), admission.limits), hand.contradicts_side,
                   summary);
    for (const int twin : screening.duplicates.front())
      summary.notes.push_back("the same surface as " + names[neighbours[twin]]);
    if (side != Side::unknown && !admission.handed &&
        static_cast<Side>(admission.unmirrored_side) == Side::unknown) {
      summary.notes.emplace_back("its side is not used, as the run was given no sides");
    }
    return {pose.turn, pseudolandmarks_like(neighbours[pose.closest], posed), summary};
  }
};

}  // namespace

void prepare_for_projecting(const Job& job, const RunState& state, const Indices& reference,
                            Store& analysis) {
  if (!job.settings.anchored) return;
  Admission admission{state.alignment.handed,
                      static_cast<int>(side_of_common_frame(job, state)),
                      state.limits,
                      {},
                      {}};
  for (int member = 0; member < job.size(); ++member) {
    const auto enter = [&](Matrix& table, const Vector& row) {
      table.resize(job.size(), row.size());
      table.row(member) = row;
    };
    enter(admission.spectra,
          low_spectrum(analysis.read<Vector>(specimen_path(member, "basis/values"))));
    enter(admission.signatures,
          posed_signature(
              analysis.read<Points>(specimen_path(member, "surface/mesh/vertices")).cast<float>()));
  }
  analysis.write("projection/admission", admission);
  analysis.write("projection/dense_sites", state.dense_sites);
  list_members(analysis);
  freeze_morphospaces(analysis, reference);
}

std::vector<OrientedSamples> central_members(const Store& analysis, int count) {
  auto members = analysis.read<Indices>("limit_shape/panel_specimens");
  members.resize(std::min<std::size_t>(count, members.size()));
  return member_vertices(analysis, members);
}

void admit_newcomers(const Job& job, const Store& analysis,
                     const std::vector<OrientedSamples>& central, RunState& state,
                     const Progress& progress) {
  ShapeTable<Admitted> admitted(job.size());
  const Indices owned = job.owned();
  share_input_errors(job.comm, [&] {
    const Doorkeeper doorkeeper{job, analysis, central};
    parallel_for(owned.size(), progress,
                 [&](int i) { admitted[owned[i]] = doorkeeper.admit(owned[i]); });
  });
  share_with_all(job.comm, admitted);
  for (const Admitted& specimen : admitted) {
    state.alignment.poses.push_back(specimen.pose);
    state.alignment.pseudolandmarks.push_back(specimen.pseudolandmarks);
    state.summaries.push_back(specimen.summary);
  }
}

}  // namespace morphvq
