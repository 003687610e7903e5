#include "morphvq/study/request.hpp"

namespace morphvq {

void check_design(const StudyRequest&, const std::vector<std::string>&) {}

}  // namespace morphvq
