#include <fmt/format.h>

#include <map>

#include "morphvq/io/joint_store.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/admission.hpp"
#include "morphvq/pipeline/components.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

/// For each shape of the job, its number in the analysis.
Indices stored_numbers(const Job& job) {
  std::map<std::string, int> number_of;
  for (const std::string& name : job.folder.input().names)
    number_of.emplace(name, number_of.size());
  Indices numbers;
  for (const std::string& name : job.collection.names) numbers.push_back(number_of.at(name));
  return numbers;
}

Indices renumbered(Indices shapes, const Indices& numbers) {
  for (int& shape : shapes) shape = numbers[shape];
  return shapes;
}

/// Copies a specimen from its checkpoints.
void write_specimen(const Job& job, const RunState& state, const Indices& numbers, int shape,
                    const DatasetSink& store) {
  PreparedSurface surface = load_posed_surface(job, state, shape);
  FittedSpecimen fit = fit_checkpoint(job, shape).load();
  fit.maps.partners = renumbered(fit.maps.partners, numbers);
  const int number = numbers[shape];
  store.write(specimen_path(number, "summary"), state.summaries[shape]);
  store.write(specimen_path(number, "surface"),
              SpecimenSurface{original_checkpoint(job, shape).load(), surface.frame,
                              std::move(surface.mesh), std::move(fit.embedding)});
  store.write(specimen_path(number, "basis"), basis_checkpoint(job, shape).load());
  if (job.settings.learn) store.write(specimen_path(number, "descriptors"), fit.descriptors);
  store.write(specimen_path(number, "variables"), fit.variables);
  store.write(specimen_path(number, "maps"), fit.maps);
}

/// The numbers of the specimens that are not flagged, or of all if too few are left.
Indices sound_numbers(const RunState& state, const Indices& numbers) {
  Indices sound;
  for (std::size_t shape = 0; shape < numbers.size(); ++shape) {
    if (!state.summaries[shape].flagged) sound.push_back(numbers[shape]);
  }
  if (sound.size() < 2) sound = numbers;
  std::ranges::sort(sound);
  return sound;
}

void write_quality(const Job& job, const RunState& state, const Indices& numbers,
                   const DatasetSink& store) {
  store.write("input/excluded", job.collection.excluded_names());
  Indices guided;
  for (std::size_t g = 1; g < job.collection.guides.size(); ++g) {
    guided.push_back(numbers[job.collection.find(job.collection.guides[g].specimen)]);
  }
  store.write("input/guided", guided);
  std::vector<std::string> same_surface(job.size());
  for (int shape = 0; shape < job.size(); ++shape)
    same_surface[numbers[shape]] = state.same_surface[shape];
  store.write("input/same_surface", same_surface);
  MapCoverage coverage = state.coverage;
  coverage.first = renumbered(coverage.first, numbers);
  coverage.second = renumbered(coverage.second, numbers);
  store.write("coverage", coverage);
}

void write_model(const Job& job, const RunState& state, const Indices& numbers,
                 const DatasetSink& store) {
  store.write("alignment/asymmetry", state.alignment.asymmetry);
  if (job.settings.learn) {
    store.write("network", state.network);
    store.write("network/turn", state.network_turn);
    store.write("network/borrowed", job.collection.network != nullptr);
  }
  store.write("limit_shape/spectrum", state.limit_shape.spectrum);
  store.write("limit_shape/panel_specimens", renumbered(state.panel_specimens, numbers));
  for (std::size_t member = 0; member < state.panel.size(); ++member) {
    store.write(fmt::format("limit_shape/panel/{}", member), state.panel[member]);
  }
}

OwnMembers own_members(const Job& job, const RunState& state, const Indices& numbers) {
  const Indices owned = job.owned();
  OwnMembers members{job.comm,
                     {job.size(), pick(numbers, owned), sound_numbers(state, numbers)},
                     pick(state.summaries, owned),
                     std::vector<Frame>(owned.size()),
                     std::vector<SpecimenVariables>(owned.size())};
  parallel_for(owned.size(), [&](int i) {
    members.frames[i] = load_posed_surface(job, state, owned[i]).frame;
    members.variables[i] = fit_checkpoint(job, owned[i]).load().variables;
  });
  return members;
}

std::string component_path(std::size_t kind, const char* part) {
  return fmt::format("components/{}/{}", variable_kinds.at(kind), part);
}

}  // namespace

void write_analysis(const Job& job, const RunState& state, const std::filesystem::path& folder,
                    const Progress& progress) {
  const Indices numbers = stored_numbers(job);
  const OwnMembers members = own_members(job, state, numbers);
  const std::vector<PrincipalComponents> components = shape_components(members);
  JointContents contents;
  contents.common = [&](const DatasetSink& store) {
    store.write("format_version", analysis_format_version);
    store.write("settings", to_toml(job.settings));
    store.write("fingerprint", job.folder.fingerprint());
    store.write("input", job.folder.input());
    write_quality(job, state, numbers, store);
    write_model(job, state, numbers, store);
    for (std::size_t kind = 0; kind < components.size(); ++kind) {
      store.write(component_path(kind, "variances"), components[kind].variances);
    }
    prepare_for_projecting(job, state, members, components, store);
  };
  for (std::size_t kind = 0; kind < components.size(); ++kind) {
    contents.spread.push_back(
        {component_path(kind, "scores"), members.spread.numbers, components[kind].scores});
  }
  contents.shape_count = job.size();
  contents.of_shape = [&](int shape, const DatasetSink& store) {
    write_specimen(job, state, numbers, shape, store);
  };
  write_joint_store(job.comm, analysis_file(folder), contents, progress);
}

}  // namespace morphvq
