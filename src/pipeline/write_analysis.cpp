#include <fmt/format.h>

#include <stdexcept>

#include "morphvq/io/atomic_file.hpp"
#include "morphvq/pipeline/stages.hpp"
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

/// Copies the specimens from their checkpoints, one at a time, and collects their variables.
VariableRows write_specimens(const Job& job, const RunState& state, Store& store,
                             const Progress& progress) {
  VariableRows rows;
  for (int shape = 0; shape < job.size(); ++shape) {
    PreparedSurface surface = load_posed_surface(job, state, shape);
    FittedSpecimen fit = fit_checkpoint(job, shape).load();
    store.write(specimen_path(shape, "summary"), state.summaries[shape]);
    store.write(specimen_path(shape, "surface"),
                SpecimenSurface{original_checkpoint(job, shape).load(), surface.frame,
                                std::move(surface.mesh), std::move(fit.embedding)});
    store.write(specimen_path(shape, "basis"), basis_checkpoint(job, shape).load());
    if (job.settings.learn) store.write(specimen_path(shape, "descriptors"), fit.descriptors);
    store.write(specimen_path(shape, "variables"), fit.variables);
    store.write(specimen_path(shape, "maps"), fit.maps);

    const auto collect = [&](MatrixD& table, const Matrix& values) {
      if (!values.allFinite()) {
        throw std::runtime_error(
            fmt::format("{}: its shape variables are not finite", job.collection.files[shape]));
      }
      table.resize(job.size(), values.size());
      table.row(shape) = values.reshaped<Eigen::RowMajor>().cast<double>();
    };
    collect(rows.conformal, fit.variables.conformal_difference);
    collect(rows.area, fit.variables.area_difference);
    collect(rows.dense, fit.variables.dense_points);
    collect(rows.pseudolandmarks, fit.variables.pseudolandmarks);
    progress((shape + 1.0) / job.size());
  }
  return rows;
}

void write_components(const VariableRows& rows, Store& store) {
  const PrincipalComponents conformal = principal_components(rows.conformal);
  const PrincipalComponents area = principal_components(rows.area);
  store.write("components/conformal", conformal);
  store.write("components/area", area);
  store.write("components/combined",
              principal_components(join_at_equal_variance(conformal.scores, area.scores)));
  store.write("components/dense", principal_components(procrustes_coordinates(rows.dense)));
  store.write("components/pseudolandmarks",
              principal_components(procrustes_coordinates(rows.pseudolandmarks)));
}

void write_model(const Job& job, const RunState& state, Store& store) {
  store.write("alignment/asymmetry", state.alignment.asymmetry);
  if (job.settings.learn) store.write("network", state.network);
  store.write("limit_shape/spectrum", state.limit_shape.spectrum);
  store.write("limit_shape/panel_specimens", state.panel_specimens);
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
    write_model(job, state, store);
    write_components(write_specimens(job, state, store, progress), store);
    store.close();
  });
}

}  // namespace morphvq
