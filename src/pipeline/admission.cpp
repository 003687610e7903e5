#include "morphvq/pipeline/admission.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cstdint>
#include <optional>

#include "morphvq/align/newcomer_pose.hpp"
#include "morphvq/analysis/frozen_morphospace.hpp"
#include "morphvq/base/dense.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/verdict_notes.hpp"
#include "morphvq/quality/pose_search.hpp"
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

/// Those that are not flagged, or else all. Strays among them would vouch for a new one.
Indices sound_members(const Store& analysis) {
  const auto flagged = analysis.read<Indices>("projection/members/flagged");
  Indices sound = first_indices(std::ssize(flagged));
  if (std::ranges::count(flagged, 0) > 0)
    std::erase_if(sound, [&](int i) { return flagged[i] != 0; });
  return sound;
}

/// The members in `order` whose rows are nearest to `row`, the nearest first.
Indices most_alike(Indices order, const Matrix& rows, const Vector& row, std::size_t count) {
  const Vector squares = (rows.rowwise() - row.transpose()).rowwise().squaredNorm();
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

/// Whether its stated side calls for a mirror; nothing if it or the run was given no side.
std::optional<bool> mirror_by_side(Side side, const Admission& admission) {
  const auto common = static_cast<Side>(admission.unmirrored_side);
  if (side == Side::unknown || common == Side::unknown) return std::nullopt;
  return side != common;
}

/// As hands_from_shapes() and hands_from_sides() decide for members.
bool should_mirror(const PairFit& fit, std::optional<bool> as_stated, bool handed) {
  if (!handed) return as_stated.value_or(false);
  const bool side_decides = as_stated && fit.with_mirror(*as_stated).distance <=
                                             (1 + clear_hand_margin) * fit.best().distance;
  return side_decides ? *as_stated : fit.prefers_mirror();
}

enum class Settling : std::uint8_t { refine, keep };

/// A new specimen in one pose, among the members that then lie closest.
struct TriedSeat {
  Eigen::Matrix3d pose;
  OrientedSamples posed;
  int closest = 0;
  Indices twins;
  Verdict verdict;
};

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
  Indices sound = sound_members(analysis);

  /// The panel may lack its relatives, which the spectrum finds in any pose.
  [[nodiscard]] std::vector<OrientedSamples> references_for(int shape) const {
    constexpr std::size_t relatives = 4;
    const Vector spectrum = low_spectrum(basis_checkpoint(job, shape).load().values);
    auto others =
        member_vertices(analysis, most_alike(sound, admission.spectra, spectrum, relatives));
    others.insert(others.end(), central.begin(), central.end());
    return others;
  }

  [[nodiscard]] TriedSeat try_pose(const OrientedSamples& samples, const Eigen::Matrix3d& start,
                                   Settling settling) const {
    constexpr std::size_t neighbour_count = 10;
    const Indices neighbours =
        most_alike(sound, admission.signatures,
                   posed_signature(turned_samples(samples, start).positions), neighbour_count);
    const std::vector<OrientedSamples> others = member_vertices(analysis, neighbours);
    const SettledPose pose =
        settling == Settling::refine
            ? settle_pose_among(samples, others, start, job.settings.align.fine_points)
            : SettledPose{start};
    const OrientedSamples posed = turned_samples(samples, pose.turn);
    const Screening screening = screen_newcomer(posed, others, admission.limits.duplicate_gap);
    return {pose.turn, posed, neighbours[pose.closest],
            pick(neighbours, screening.duplicates.front()),
            judge_misfit(screening.misfits.front(), admission.limits)};
  }

  [[nodiscard]] Indices pseudolandmarks_like(int member, const OrientedSamples& posed) const {
    const auto model = analysis.read<Matrix>(specimen_path(member, "variables/pseudolandmarks"));
    return refine_fit(normalised_cloud(model),
                      normalised_cloud(posed.positions.topRows(model.rows())),
                      Eigen::Matrix3d::Identity())
        .match;
  }

  [[nodiscard]] Admitted admit(int shape) const {
    const PreparedSurface surface = surface_checkpoint(job, shape).load();
    const OrientedSamples samples = oriented_vertices(surface.mesh);
    const std::vector<OrientedSamples> references = references_for(shape);
    const Side side = job.collection.sides[shape];
    const std::optional<bool> as_stated = mirror_by_side(side, admission);
    const PairFit rough = rough_pose_among(samples, references);
    const bool mirror = should_mirror(rough, as_stated, admission.handed);
    TriedSeat seat = try_pose(samples, rough.with_mirror(mirror).turn, Settling::refine);
    SpecimenSummary summary = surface.summary;
    if (seat.twins.empty() && may_be_misposed(seat.verdict, summary)) {
      const Mirroring mirroring = admission.handed ? Mirroring::consider : Mirroring::keep;
      if (const auto turn = find_better_pose(seat.posed, references, mirroring)) {
        seat = try_pose(samples, seat.pose * nearest_orthogonal(*turn), Settling::keep);
        record_search(seat.verdict, summary);
      }
    }
    summary.mirrored = seat.pose.determinant() < 0;
    record_verdict(seat.verdict, as_stated && *as_stated != summary.mirrored, summary);
    for (const int twin : seat.twins) summary.notes.push_back("the same surface as " + names[twin]);
    if (side != Side::unknown && !as_stated && !admission.handed)
      summary.notes.emplace_back("its side is not used, as the run was given no sides");
    return {seat.pose, pseudolandmarks_like(seat.closest, seat.posed), summary};
  }
};

}  // namespace

void prepare_for_projecting(const Job& job, const RunState& state, const OwnMembers& members,
                            const std::vector<PrincipalComponents>& components,
                            const DatasetSink& analysis) {
  if (!job.settings.anchored) return;
  const Indices owned = job.owned();
  const auto of_all = [&](const std::function<Vector(int shape)>& row) -> Matrix {
    const MatrixD mine = own_rows(job.comm, members.spread,
                                  [&](int i) -> VectorD { return row(owned[i]).cast<double>(); });
    return whole_table(job.comm, mine, members.spread).cast<float>();
  };
  const Admission admission{
      state.alignment.handed, static_cast<int>(side_of_common_frame(job, state)), state.limits,
      of_all([&](int shape) { return low_spectrum(basis_checkpoint(job, shape).load().values); }),
      of_all([&](int shape) {
        return posed_signature(load_posed_surface(job, state, shape).mesh.vertices.cast<float>());
      })};
  analysis.write("projection/admission", admission);
  analysis.write("projection/dense_sites", state.dense_sites);
  list_members(members, analysis);
  freeze_morphospaces(members, components, analysis);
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
