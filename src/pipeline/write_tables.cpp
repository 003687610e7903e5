#include <fmt/format.h>

#include <cmath>

#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/joint_store.hpp"
#include "morphvq/io/table.hpp"
#include "morphvq/pipeline/stages.hpp"
#include "morphvq/study/findings.hpp"

namespace morphvq {
namespace {

ShapeTable<SpecimenSummary> read_summaries(const Job& job, const Store& analysis) {
  ShapeTable<SpecimenSummary> summaries(job.size());
  for (const int shape : job.owned()) {
    summaries[shape] = analysis.read<SpecimenSummary>(specimen_path(shape, "summary"));
  }
  share_with_all(job.comm, summaries);
  return summaries;
}

CsvWriter specimens_table(const Collection& collection,
                          const ShapeTable<SpecimenSummary>& summaries) {
  CsvWriter table({"specimen", "file", "status", "mirrored", "area", "note", "area_mm2", "misfit"});
  for (int shape = 0; shape < collection.size(); ++shape) {
    const SpecimenSummary& summary = summaries[shape];
    table.text(collection.names[shape])
        .text(collection.files[shape])
        .text(summary.flagged ? "flagged" : "ok")
        .number(summary.mirrored ? 1 : 0)
        .number(summary.area)
        .text(fmt::format("{}", fmt::join(summary.notes, "; ")));
    if (const std::optional<double> scale = collection.millimetres_per_unit[shape]) {
      table.number(summary.area * *scale * *scale);
    } else {
      table.text("");
    }
    table.number(std::round(100 * summary.misfit) / 100).end_row();
  }
  const std::vector<std::string> excluded = collection.excluded_names();
  for (std::size_t i = 0; i < excluded.size(); ++i) {
    table.text(excluded[i]).text(collection.excluded_files[i]).text("excluded").number(0).text("");
    table.text("left out by --exclude").text("").text("").end_row();
  }
  return table;
}

}  // namespace

void write_tables(const Job& job, const std::filesystem::path& run,
                  const std::filesystem::path& output) {
  const Store analysis = open_analysis(run);
  const ShapeTable<SpecimenSummary> summaries = read_summaries(job, analysis);
  if (job.comm.is_root()) {
    write_text(output / "settings.toml", analysis.read<std::string>("settings"));
    specimens_table(job.collection, summaries).save(output / "specimens.csv");
  }
  for (const char* kind : variable_kinds) {
    const std::string scores = fmt::format("components/{}/scores", kind);
    write_scores(output,
                 {fmt::format("scores/{}.csv", kind), job.collection.names,
                  read_owned_rows(job.comm, analysis, scores).cast<float>()},
                 job.comm);
  }
}

}  // namespace morphvq
