#include "commands.hpp"

namespace morphvq {

void add_study_options(CLI::App& command, StudyRequest& request) {
  command.add_option("--groups", request.groups, "A table of what you know of each specimen");
  command.add_option("--group-by", request.group_by, "Its column that names the groups to compare");
  command.add_option("--landmarks", request.landmarks,
                     "Landmarks placed by hand, to compare with; they never influence the maps");
  command.add_option("--semilandmarks", request.semilandmarks, "A table of those that slide");
}

}  // namespace morphvq
