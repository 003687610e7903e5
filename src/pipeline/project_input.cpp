#include "project_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "morphvq/io/groups.hpp"
#include "morphvq/io/specimen_names.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/pipeline/kept_inputs.hpp"
#include "morphvq/pipeline/result_parts.hpp"
#include "morphvq/pipeline/run_folder.hpp"
#include "morphvq/study/projection.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;

constexpr std::array projection_names{"landmarks.csv", "markups",           "nearest.csv",
                                      "outside.csv",   "probabilities.csv", "report.html",
                                      "scores",        "specimens.csv"};

[[noreturn]] void refuse_output(const fs::path& path, const char* reason) {
  throw InputError(fmt::format("{} {}. Choose another folder with -o. No files were changed.",
                               path.string(), reason));
}

/// The name directly in `folder` under which `path` lies, or ".." if it lies elsewhere.
fs::path entry_above(const fs::path& path, const fs::path& folder) {
  const fs::path inside = fs::weakly_canonical(fs::absolute(path))
                              .lexically_relative(fs::weakly_canonical(fs::absolute(folder)));
  return *inside.begin();
}

void refuse_harmful_output(const ProjectRequest& request, std::vector<fs::path> inputs) {
  const fs::path& output = request.output;
  if (fs::exists(analysis_file(output)) || fs::exists(output / "checkpoints/input"))
    refuse_output(output, "holds a run, whose own tables and report would be replaced");
  if (is_result_name(entry_above(output, request.run)))
    refuse_output(output, "is among the run's own results");
  if (!fs::is_directory(output)) return;
  if (request.groups) inputs.push_back(*request.groups);
  inputs.push_back(request.run);
  for (const fs::path& input : inputs) {
    if (std::ranges::count(projection_names, entry_above(input, output)) > 0)
      refuse_output(input, "is input, but lies where a result goes");
  }
  if (ResultParts(output).was_written(projection_part)) return;
  for (const char* name : projection_names) {
    if (fs::exists(output / name))
      refuse_output(output / name, "is in the way of a result, and is not an earlier projection's");
  }
}

/// A projection replaces the earlier one whole.
void refuse_to_drop_specimens(const fs::path& output, const Collection& newcomers) {
  if (!fs::exists(output / "specimens.csv")) return;
  const Table earlier = read_table(output / "specimens.csv", {"specimen"});
  std::vector<std::string> dropped;
  for (const TableRow& row : earlier.rows) {
    const std::string& name = row.cells[earlier.column("specimen")];
    if (!find_specimen(newcomers.names, name)) dropped.push_back(name);
  }
  if (dropped.empty()) return;
  throw InputError(fmt::format(
      "{} holds the results for {}, which would be lost. Project those meshes again with the new "
      "ones, or choose another folder with -o. No files were changed.",
      output.string(), some_names(dropped)));
}

Settings settings_for_projecting(const Store& analysis, const fs::path& run) {
  Settings settings =
      parse_settings(analysis.read<std::string>("settings"), analysis_file(run).string());
  if (!settings.anchored) {
    throw InputError(fmt::format(
        "{} was made without anchors, as --preset paper is, and so has no panel to fit new "
        "specimens to. Analyse the collection with the default or the fast preset, or add them to "
        "the input of `morphvq run`.",
        run.string()));
  }
  if (!analysis.has("projection")) {
    throw InputError(fmt::format(
        "{} was made by a morphvq that could not project. Repeat the run into another folder.",
        run.string()));
  }
  return settings;
}

/// A table of new specimens may have a member's name or two in it, but could not make two groups.
bool describes_members(const Groups& table, const std::vector<std::string>& members) {
  constexpr std::size_t fewest_in_two_groups = 4;
  const std::size_t enough = std::min(fewest_in_two_groups, members.size());
  const auto could_be_groups = [](const auto& column) {
    return column.first != "side" && column.first != "scale";
  };
  if (std::ranges::none_of(table.columns, could_be_groups)) return false;
  std::size_t named = 0;
  for (const std::string& name : table.specimens) {
    if (find_specimen(members, name) && ++named == enough) return true;
  }
  return false;
}

/// With the given table if that describes the members, or else with the one that the run kept.
StudyRequest members_request(const ProjectRequest& request, const InputRecord& members) {
  StudyRequest study;
  if (request.groups && describes_members(read_groups(*request.groups), members.names))
    study.groups = request.groups;
  static_cast<void>(use_kept_inputs(request.run, study));
  study.group_by = request.group_by;
  if (!study.group_by && study.groups) {
    const std::string kept = kept_grouping(request.run);
    if (!kept.empty() && read_groups(*study.groups).columns.contains(kept)) study.group_by = kept;
  }
  return study;
}

/// Gives the new specimens their sides and scales, and returns the cautions. In the members' table,
/// a member's row says nothing of another mesh of its name.
std::vector<std::string> describe_newcomers(const fs::path& file, bool is_of_members,
                                            const InputRecord& members, Collection& newcomers) {
  const Groups table = read_groups(file);
  bool names_a_newcomer = false;
  const auto owner_of_row = [&](std::size_t row) -> std::optional<int> {
    const auto shape = specimen_of_row(newcomers.names, members.names, table.specimens, row);
    names_a_newcomer |= shape.has_value();
    if (!shape || !is_of_members) return shape;
    const auto member = specimen_of_row(members.names, newcomers.names, table.specimens, row);
    if (member && members.checksums[*member] != newcomers.checksums[*shape]) return std::nullopt;
    return shape;
  };
  const std::vector<std::string> problems = join_groups(table, owner_of_row, newcomers);
  if (!problems.empty()) throw InputError(fmt::format("{}", fmt::join(problems, "\n  ")));
  if (is_of_members) return {};
  if (!names_a_newcomer) {
    throw InputError(fmt::format(
        "{} names no new specimen, and is not a table of the members' groups either. The column "
        "specimen must hold the names of the mesh files: {}.",
        file.string(), some_names(newcomers.names)));
  }
  return newcomers.remarks;
}

}  // namespace

ProjectInput check_project_input(const Communicator& comm, kernels::Device& device,
                                 const ProjectRequest& request, const Progress& progress) {
  std::optional<ProjectInput> opened;
  InputRecord members;
  StudyRequest study;
  LandmarkCollection landmarks;
  share_input_errors(comm, [&] {
    Store analysis = open_analysis(request.run);
    const Settings settings = settings_for_projecting(analysis, request.run);
    members = analysis.read<InputRecord>("input");
    opened.emplace(ProjectInput{std::move(analysis), settings});
    study = members_request(request, members);
    study.seed = settings.seed;
    if (!request.templates.empty()) landmarks = read_landmark_collection(request.templates);
    if (comm.is_root()) refuse_harmful_output(request, landmarks.files);
  });
  ProjectInput input = std::move(opened.value());
  input.newcomers = check_collection(comm, request.inputs, std::nullopt, {}, progress, 1);
  share_input_errors(comm, [&] {
    if (comm.is_root()) refuse_to_drop_specimens(request.output, input.newcomers);
    if (const auto& table = request.groups ? request.groups : study.groups) {
      input.findings.cautions =
          describe_newcomers(*table, table == study.groups, members, input.newcomers);
    }
    input.members = load_members(input.analysis, study, input.newcomers.names, input.findings);
  });
  if (!request.templates.empty()) {
    input.templates = check_templates(comm, device, input.analysis, landmarks);
    input.landmark_labels = landmarks.labels;
    std::vector<std::string>& cautions = input.findings.cautions;
    cautions.insert(cautions.end(), input.templates->cautions.begin(),
                    input.templates->cautions.end());
  }
  return input;
}

}  // namespace morphvq
