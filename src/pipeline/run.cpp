#include "morphvq/pipeline/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "morphvq/io/file_bytes.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/conclusions.hpp"
#include "morphvq/pipeline/result_parts.hpp"
#include "morphvq/pipeline/run_lock.hpp"
#include "morphvq/pipeline/stage_plan.hpp"
#include "morphvq/pipeline/timings.hpp"
#include "morphvq/study/exports.hpp"
#include "morphvq/study/manual_landmarks.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;

/// A --config that says to the letter what the run would write can stand as its settings.toml.
std::vector<fs::path> spared_inputs(const RunRequest& request) {
  const fs::path written = request.output / "settings.toml";
  const bool stands = request.config && fs::exists(written) &&
                      fs::equivalent(*request.config, written) &&
                      read_bytes(written) == to_toml(request.settings);
  return stands ? std::vector{written} : std::vector<fs::path>();
}

std::vector<fs::path> input_files(const RunRequest& request, const Collection& collection) {
  std::vector<fs::path> files(collection.files.begin(), collection.files.end());
  files.insert(files.end(), request.study.landmarks.begin(), request.study.landmarks.end());
  files.insert(files.end(), request.corrections.guides.begin(), request.corrections.guides.end());
  for (const auto& file : {request.study.groups, request.study.semilandmarks}) {
    if (file) files.push_back(*file);
  }
  if (request.config && spared_inputs(request).empty()) files.push_back(*request.config);
  return files;
}

Collection check_input(const Communicator& comm, const RunRequest& request, StageLog& log) {
  Collection collection;
  log.run("check", [&](const Progress& progress) {
    collection =
        check_collection(comm, request.inputs, request.study.groups, request.corrections, progress);
    share_input_errors(comm, [&] {
      if (comm.is_root())
        refuse_inputs_among_results(request.output, input_files(request, collection));
      check_design(request.study, collection.names);
    });
    check_manual_landmarks(comm, request.study, collection.names, collection.files);
  });
  collection.network = request.network;
  for (const std::string& remark : collection.remarks) log.say("  " + remark);
  return collection;
}

/// What is left for this job to do.
struct Agenda {
  std::string earlier_fingerprint;  ///< Of RUN/analysis.h5.
  bool is_analysed = false;         ///< There, or aside where a killed job left it.
  std::vector<std::string> parts;   ///< To be made aside, and published in this order.

  [[nodiscard]] bool has(const std::string& part) const {
    return std::ranges::find(parts, part) != parts.end();
  }
  static void fields(auto& self, auto&& visit) {
    visit("earlier_fingerprint", self.earlier_fingerprint);
    visit("is_analysed", self.is_analysed);
    visit("parts", self.parts);
  }
};

bool holds_analysis(const fs::path& aside, const std::string& fingerprint) {
  try {
    return stored_fingerprint(aside) == fingerprint;
  } catch (const InputError&) {
    return false;
  }
}

Agenda claim_folder(const RunFolder& folder, const ResultParts& results) {
  folder.claim();
  Agenda agenda;
  agenda.earlier_fingerprint = stored_fingerprint(folder.root());
  const bool is_published = agenda.earlier_fingerprint == folder.fingerprint();
  const bool is_aside =
      !is_published && holds_analysis(results.aside("analysis"), folder.fingerprint());
  agenda.is_analysed = is_published || is_aside;
  if (!is_published) agenda.parts.emplace_back("analysis");
  agenda.parts.emplace_back("tables");
  if (!is_published || !results.is_in_place("exports")) agenda.parts.emplace_back("exports");
  agenda.parts.emplace_back(statistics_part);
  if (!is_aside) results.discard("analysis");
  for (const char* part : {"tables", "exports", statistics_part}) results.discard(part);
  return agenda;
}

/// Everything that is drawn from analysis.h5.
void derive_results(const Job& job, StudyRequest study, const Agenda& agenda,
                    const ResultParts& results, StageLog& log) {
  const fs::path analysis = agenda.has("analysis") ? results.aside("analysis") : job.folder.root();
  const auto record_times = [&] {
    if (job.comm.is_root()) update_timings(analysis / "timings.csv", log.times(), job.size());
  };
  if (agenda.has("exports")) {
    record_times();
    log.run("export", [&](const Progress&) {
      export_specimens(job.comm, open_analysis(analysis), results.aside("exports"));
    });
  }
  record_times();  // The report plots them.
  study.seed = job.settings.seed;
  log.run("statistics", [&](const Progress&) {
    write_tables(job, analysis, results.aside("tables"));
    draw_conclusions(job.comm, job.device, analysis, study, results.aside(statistics_part));
  });
  record_times();
}

}  // namespace

void run_analysis(const Communicator& comm, kernels::Device& device, const RunRequest& request) {
  throw_any_problems(comm, problems(request.settings));
  StageLog log(comm);
  log.say(fmt::format("morphvq {}: preset {}, {} × {} (ranks × threads), {}", MORPHVQ_VERSION,
                      request.settings.preset, comm.size(), thread_count(), device.name()));
  const Collection collection = check_input(comm, request, log);
  const std::vector<Stage> plan = plan_stages(request.settings, collection);
  const RunFolder folder(request.output, collection, fingerprint_of(plan));
  Checkpoints checkpoints(request.output);
  const Job job{comm, device, request.settings, collection, folder, checkpoints, log};

  const RunLock lock(comm, request.output);
  const ResultParts results(request.output);
  const Agenda agenda = comm.broadcast(comm.is_root() ? claim_folder(folder, results) : Agenda());
  if (agenda.is_analysed) {
    log.say("This analysis is already finished.");
  } else {
    checkpoints.use_archive(agenda.earlier_fingerprint);
    run_stages(job, plan, log, results.aside("analysis"));
  }
  derive_results(job, request.study, agenda, results, log);
  if (comm.is_root()) results.publish(agenda.parts, spared_inputs(request));
  checkpoints.prune(comm, folder.fingerprint());
  log.print_times();
  log.say(fmt::format("Results for {} specimens are in {}", job.size(), request.output.string()));
}

}  // namespace morphvq
