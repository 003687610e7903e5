#include "morphvq/pipeline/conclusions.hpp"

#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/report/report.hpp"
#include "morphvq/study/exports.hpp"
#include "morphvq/study/group_tests.hpp"
#include "morphvq/study/manual_landmarks.hpp"

namespace morphvq {

void draw_conclusions(const Communicator& comm, kernels::Device& device,
                      const std::filesystem::path& run, const StudyRequest& request,
                      const std::filesystem::path& output) {
  std::optional<Store> analysis;
  Findings findings;
  Study study;
  share_input_errors(comm, [&] {
    analysis = open_analysis(run);
    study = load_study(*analysis, request, findings);
  });
  add_manual_landmarks(comm, device, *analysis, request, study, findings);
  test_groups(comm, study, findings);
  const Atlas atlas = build_atlas(comm, device, *analysis, study, findings);
  if (comm.is_root()) {
    write_tables(output, findings);
    export_atlas(study, atlas, output);
  }
  write_report(comm, output / "report.html", *analysis, study, findings, atlas,
               run / "timings.csv");
}

}  // namespace morphvq
