#include "morphvq/report/report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "methods.hpp"
#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/table.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "packed_atlas.hpp"
#include "packed_specimens.hpp"
#include "page.hpp"

namespace morphvq {

/// Numbers keep single precision, as in the CSV files.
using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, float>;

/// The library finds this by its name and namespace.
template <Record T>
void to_json(Json& json, const T& record) {
  T::fields(record, [&](const char* name, const auto& value) { json[name] = value; });
}

namespace {

Json specimens_json(const Study& study, const std::vector<PackedSpecimen>& meshes) {
  Json specimens = Json::array();
  for (int i = 0; i < std::ssize(study.names); ++i) {
    Json& specimen = specimens.emplace_back(study.summaries[i]);
    specimen["name"] = study.names[i];
    specimen["size"] = study.centroid_sizes[i];
    specimen["studied"] = std::binary_search(study.studied.begin(), study.studied.end(), i);
    specimen["mesh"] = meshes[i];
  }
  return specimens;
}

/// Nobody plots the hundredth component, and the files in scores/ have them all.
Json morphospace_json(const Morphospace& space) {
  constexpr Index most_components = 20;
  const auto& [scores, variances] = space.components;
  const double total = variances.sum();
  Json components = Json::array();
  for (Index c = 0; c < std::min(most_components, scores.cols()); ++c) {
    components.push_back({{"share", total > 0 ? variances[c] / total : 0},
                          {"scores", pack_in_levels(scores.col(c), 100'000)}});
  }
  return {{"kind", space.kind}, {"specimens", space.specimens}, {"components", components}};
}

Json cell_json(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* number = std::get_if<double>(&cell)) return *number;
  return nullptr;
}

/// The tables that the page shows, and those that it plots.
Json tables_json(const std::vector<ResultTable>& tables) {
  constexpr std::size_t most_rows = 20'000;  // Pairs of groups can run to many more.
  Json shown = Json::array();
  for (const ResultTable& table : tables) {
    const bool is_plotted = table.file == "specimens.csv" ||
                            table.file == "statistics/confusion.csv" ||
                            table.file == "statistics/landmark_errors.csv";
    if (table.title.empty() && !is_plotted) continue;
    Json rows = Json::array();
    for (const std::vector<Cell>& row : table.rows) {
      if (rows.size() == most_rows && !is_plotted) break;
      Json& cells = rows.emplace_back(Json::array());
      for (const Cell& cell : row) cells.push_back(cell_json(cell));
    }
    shown.push_back({{"file", table.file},
                     {"title", table.title},
                     {"caption", table.caption},
                     {"columns", table.columns},
                     {"rowsInFile", table.rows.size()},
                     {"rows", std::move(rows)}});
  }
  return shown;
}

/// Means over runs of steps, since a training may have many more steps than a plot has pixels.
Json training_json(const Store& analysis) {
  Json points = Json::array();
  if (!analysis.has("network/losses")) return points;
  constexpr Index most_points = 400;
  const auto losses = analysis.read<Matrix>("network/losses");
  const Index stride = (losses.rows() + most_points - 1) / most_points;
  for (Index first = 0; first < losses.rows(); first += stride) {
    const Index count = std::min(stride, losses.rows() - first);
    const Vector mean = losses.middleRows(first, count).colwise().mean();
    points.push_back({{"step", first + count}, {"losses", std::vector(mean.begin(), mean.end())}});
  }
  return points;
}

Json timings_json(const std::filesystem::path& file) {
  Json stages = Json::array();
  if (!std::filesystem::exists(file)) return stages;
  const Table table = read_table(file, {"stage", "seconds"});
  const auto seconds = table.numbers("seconds");
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    stages.push_back({{"stage", table.rows[row].cells[table.column("stage")]},
                      {"seconds", seconds[row].value_or(0)}});
  }
  return stages;
}

/// What the pages of a run and of a projection share.
Json study_json(const Study& study, const Findings& findings, const PackedSpecimens& packed) {
  Json morphospaces = Json::array();
  for (const Morphospace& space : study.morphospaces) {
    morphospaces.push_back(morphospace_json(space));
  }
  return {{"version", MORPHVQ_VERSION},
          {"headlines", findings.headlines},
          {"cautions", findings.cautions},
          {"columns", study.columns},
          {"sizeProblem", study.size_problem},
          {"groupBy", study.group_by},
          {"groups", study.groups},
          {"morphospaces", std::move(morphospaces)},
          {"tables", tables_json(findings.tables)},
          {"specimens", specimens_json(study, packed.meshes)},
          {"worstFirst", packed.worst_first},
          {"view", packed.view}};
}

/// Without a "<", no name can end the element that holds the results. A file's name need not be
/// valid UTF-8.
std::string page_around(const Json& results) {
  std::string page(page_before_results);
  for (const char c : results.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
  page += page_after_results;
  return page;
}

}  // namespace

void write_report(const Communicator& comm, const std::filesystem::path& file,
                  const Store& analysis, const Study& study, const Findings& findings,
                  const Atlas& atlas, const std::filesystem::path& timings) {
  const PackedSpecimens packed = pack_specimens(comm, analysis, study);
  share_input_errors(comm, [&] {
    if (!comm.is_root()) return;
    Json results = study_json(study, findings, packed);
    results["settings"] = analysis.read<std::string>("settings");
    results["excluded"] = analysis.read<std::vector<std::string>>("input/excluded");
    results["training"] = training_json(analysis);
    results["methods"] = describe_methods(analysis, study, findings);
    results["atlas"] = pack_atlas(atlas);
    results["timings"] = timings_json(timings);
    write_text(file, page_around(results));
  });
}

void write_projection_report(const std::filesystem::path& file, const Store& analysis,
                             const Projection& projection, const NewSurfaceSource& surface_of) {
  Json results = study_json(projection.study, projection.findings,
                            pack_projection(analysis, projection, surface_of));
  results["projection"] = {{"firstNew", projection.first_new},
                           {"nearest", projection.nearest},
                           {"variables", projection.variables}};
  write_text(file, page_around(results));
}

}  // namespace morphvq
