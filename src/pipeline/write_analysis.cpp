#include <fmt/format.h>

#include <map>
#include <stdexcept>

#include "morphvq/io/atomic_file.hpp"
#include "morphvq/pipeline/admission.hpp"
#include "morphvq/stats/pca.hpp"
#include "morphvq/stats/procrustes.hpp"

namespace morphvq {
namespace {

/// One flattened row a specimen.
struct VariableRows {
  MatrixD conformal;
  MatrixD area;
  MatrixD dense;
  MatrixD pseudolandmarks;
};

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

/// Copies the specimens from their checkpoints, one at a time, and collects their variables.
VariableRows write_specimens(const Job& job, const RunState& state, const Indices& numbers,
                             Store& store, const Progress& progress) {
  VariableRows rows;
  for (int shape = 0; shape < job.size(); ++shape) {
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

    const auto collect = [&](MatrixD& table, const Matrix& values) {
      if (!values.allFinite()) {
        throw std::runtime_error(
            fmt::format("{}: its shape variables are not finite", job.collection.files[shape]));
      }
      table.resize(job.size(), values.size());
      table.row(number) = values.reshaped<Eigen::RowMajor>().cast<double>();
    };
    collect(rows.conformal, fit.variables.conformal_difference);
    collect(rows.area, fit.variables.area_difference);
    collect(rows.dense, fit.variables.dense_points);
    collect(rows.pseudolandmarks, fit.variables.pseudolandmarks);
    progress((shape + 1.0) / job.size());
  }
  return rows;
}

/// Flagged specimens have rows, but no part in the means, the weights and the leading axes.
void write_components(const VariableRows& rows, const Indices& sound, Store& store) {
  const PrincipalComponents conformal = principal_components(rows.conformal, sound);
  const PrincipalComponents area = principal_components(rows.area, sound);
  store.write("components/conformal", conformal);
  store.write("components/area", area);
  store.write("components/combined",
              principal_components(join_at_equal_variance(conformal, area), sound));
  store.write("components/dense",
              principal_components(procrustes_coordinates(rows.dense, sound), sound));
  store.write("components/pseudolandmarks",
              principal_components(procrustes_coordinates(rows.pseudolandmarks, sound), sound));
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

void write_quality(const Job& job, const RunState& state, const Indices& numbers, Store& store) {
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

void write_model(const Job& job, const RunState& state, const Indices& numbers, Store& store) {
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

}  // namespace

void write_analysis(const Job& job, const RunState& state, const std::filesystem::path& folder,
                    const Progress& progress) {
  write_atomically(analysis_file(folder), [&](const std::filesystem::path& aside) {
    Store store = Store::create(aside);
    store.write("format_version", analysis_format_version);
    store.write("settings", to_toml(job.settings));
    store.write("fingerprint", job.folder.fingerprint());
    store.write("input", job.folder.input());
    const Indices numbers = stored_numbers(job);
    write_quality(job, state, numbers, store);
    write_model(job, state, numbers, store);
    write_components(write_specimens(job, state, numbers, store, progress),
                     sound_numbers(state, numbers), store);
    prepare_for_projecting(job, state, sound_numbers(state, numbers), store);
    store.close();
  });
}

}  // namespace morphvq
