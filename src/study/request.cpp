#include "morphvq/study/request.hpp"

#include "design.hpp"

namespace morphvq {

void check_design(const StudyRequest& request, const std::vector<std::string>& names) {
  Study study;
  study.names = names;
  study.same_surface = names;
  study.summaries.resize(names.size());
  Findings unheard;
  design_study(request, {}, study, unheard);
}

}  // namespace morphvq
