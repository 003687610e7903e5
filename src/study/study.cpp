#include "morphvq/study/study.hpp"

namespace morphvq {

Study load_study(const Store&, const StudyRequest&, Findings&) { return {}; }

}  // namespace morphvq
