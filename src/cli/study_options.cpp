#include "commands.hpp"

namespace morphvq {

void add_study_options(CLI::App& command, StudyRequest& request) {
  command.add_option("--groups", request.groups, "A table of what you know of each specimen");
  command.add_option("--group-by", request.group_by, "Its column that names the groups to compare");
  command.add_option("--subset", request.subset, "Study only these specimens; may be repeated")
      ->type_name("COLUMN=VALUE[,VALUE]")
      ->allow_extra_args(false);
  command
      .add_option("--reference", request.reference, "Take the mean shape and the axes from these")
      ->type_name("COLUMN=VALUE[,VALUE]")
      ->allow_extra_args(false);
  command.add_option("--model", request.model,
                     "Terms for the analysis of variance, such as \"size + genus/species\"");
  command.add_option("--permutations", request.permutations, "For each test; 999 by default")
      ->check(CLI::Range(19, 99'999));
  command.add_flag("--include-flagged", request.include_flagged,
                   "Keep flagged specimens in the statistics");
  command.add_option("--landmarks", request.landmarks,
                     "Landmarks placed by hand, to compare with; they never influence the maps");
  command.add_option("--semilandmarks", request.semilandmarks, "A table of those that slide");
}

}  // namespace morphvq
