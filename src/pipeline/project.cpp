#include "morphvq/pipeline/project.hpp"

#include <fmt/format.h>

#include <utility>

#include "morphvq/io/landmark_writers.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/admission.hpp"
#include "morphvq/pipeline/conclusions.hpp"
#include "morphvq/pipeline/result_parts.hpp"
#include "morphvq/pipeline/run_lock.hpp"
#include "morphvq/pipeline/specimen_fitter.hpp"
#include "morphvq/report/report.hpp"
#include "morphvq/stats/labels.hpp"
#include "project_input.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;

/// Holds the new specimens' checkpoints. It is never published.
constexpr const char* work_part = "work";

/// As a run's state is before its last step.
void load_model(const Job& job, const Store& analysis, RunState& state) {
  if (job.settings.learn) {
    state.network = analysis.read<TrainedNetwork>("network");
    state.network_turn = analysis.read<Eigen::Matrix3d>("network/turn");
  }
  state.limit_shape.spectrum = analysis.read<Vector>("limit_shape/spectrum");
  for (const int member :
       first_indices(std::ssize(analysis.read<Indices>("limit_shape/panel_specimens")))) {
    state.panel.push_back(analysis.read<PanelMember>(fmt::format("limit_shape/panel/{}", member)));
  }
  state.dense_sites = analysis.read<Matrix>("projection/dense_sites");
  state.descriptors.resize(job.size());
  state.deformations.resize(job.size());
}

/// Leaves each specimen's fit_checkpoint().
RunState fit_newcomers(const Job& job, const Store& analysis, StageLog& log) {
  RunState state;
  std::vector<OrientedSamples> central;
  share_input_errors(job.comm, [&] {
    load_model(job, analysis, state);
    central = central_members(analysis, members_for_fragments);
  });
  log.run("prepare", [&](const Progress& progress) { prepare_stage(job, state, progress); });
  log.run("eigenbasis", [&](const Progress& progress) { eigenbasis_stage(job, state, progress); });
  log.run("align", [&](const Progress& progress) {
    admit_newcomers(job, analysis, central, state, progress);
  });
  job.checkpoints.begin_stage("fit", "");
  log.run("fit", [&](const Progress& progress) {
    const SpecimenFitter fitter(job, state, central);
    const Indices owned = job.owned();
    parallel_for(owned.size(), progress, [&](int i) {
      const int shape = owned[i];
      if (job.settings.learn) state.descriptors[shape] = describe_shape(job, state, shape);
      fit_checkpoint(job, shape).save(fitter.fit(shape));
    });
  });
  return state;
}

/// Without its original mesh.
SpecimenSurface fitted_surface(const Job& job, const RunState& state, int shape) {
  PreparedSurface surface = load_posed_surface(job, state, shape);
  return {{}, surface.frame, std::move(surface.mesh), fit_checkpoint(job, shape).load().embedding};
}

void write_newcomer_landmarks(const Job& job, const RunState& state, const ProjectInput& input,
                              const Templates& templates, const fs::path& folder) {
  ShapeTable<CarriedLandmarks> carried(job.size());
  const Indices owned = job.owned();
  share_input_errors(job.comm, [&] {
    const std::vector<EmbeddedLandmarks> marks = with_patches(input.analysis, templates);
    parallel_for(owned.size(), [&](int i) {
      SpecimenSurface surface = fitted_surface(job, state, owned[i]);
      surface.original = original_checkpoint(job, owned[i]).load();
      carried[owned[i]] = carry_landmarks(job.device, marks, surface);
    });
  });
  share_with_all(job.comm, carried);
  if (!job.comm.is_root()) return;
  std::vector<LandmarkSet> sets;
  std::vector<VectorD> uncertainties;
  for (int shape = 0; shape < job.size(); ++shape) {
    sets.push_back({job.collection.names[shape], pick(input.landmark_labels, carried[shape].labels),
                    carried[shape].points});
    uncertainties.push_back(carried[shape].uncertainties);
    write_markups(folder / "markups" / (sets.back().specimen + ".mrk.json"), sets.back());
  }
  write_landmarks(folder / "landmarks.csv", sets, uncertainties);
}

std::vector<Newcomer> collect_newcomers(const Job& job, const RunState& state) {
  std::vector<Newcomer> newcomers(job.size());
  const Collection& collection = job.collection;
  parallel_for(newcomers.size(), [&](int shape) {
    newcomers[shape] = {collection.names[shape],
                        collection.files[shape],
                        collection.millimetres_per_unit[shape],
                        state.summaries[shape],
                        surface_checkpoint(job, shape).load().frame.scale,
                        fit_checkpoint(job, shape).load().variables};
  });
  return newcomers;
}

/// For one rank.
void write_projection(const Job& job, const RunState& state, const ProjectInput& input,
                      const std::string& kind, const fs::path& folder) {
  const Projection projection = project_newcomers(
      input.analysis, input.members, collect_newcomers(job, state), kind, input.findings);
  write_tables(folder, projection.findings);
  write_projection_report(folder / "report.html", input.analysis, projection,
                          [&](int shape) { return fitted_surface(job, state, shape); });

  constexpr std::size_t most_told = 20;
  Findings told;
  told.headlines = projection.findings.headlines;
  told.cautions = projection.findings.cautions;
  if (told.headlines.size() > most_told) {
    told.headlines.resize(most_told);
    told.headlines.emplace_back("The others are in specimens.csv.");
  }
  tell_findings(job.log, told);
}

}  // namespace

void project_specimens(const Communicator& comm, kernels::Device& device,
                       const ProjectRequest& request) {
  StageLog log(comm);
  const ProjectInput input = check_project_input(comm, device, request, ignore_progress);
  const RunLock lock(comm, request.output);
  const ResultParts results(request.output);
  const fs::path work = results.aside(work_part);
  const fs::path aside = results.aside(projection_part);
  Checkpoints checkpoints(work);
  if (comm.is_root()) {
    for (const char* part : {work_part, projection_part}) results.discard(part);
    fs::create_directories(checkpoints.folder());
  }
  comm.barrier();

  const Job job{comm,        device, input.settings, input.newcomers, {work, input.newcomers, ""},
                checkpoints, log};
  const RunState state = fit_newcomers(job, input.analysis, log);
  if (input.templates) write_newcomer_landmarks(job, state, input, *input.templates, aside);
  share_input_errors(comm, [&] {
    if (!comm.is_root()) return;
    write_projection(job, state, input, request.variables, aside);
    results.discard(work_part);
    results.publish({projection_part});
  });
  log.say("The report is " + (request.output / "report.html").string());
}

}  // namespace morphvq
