#pragma once
#include "morphvq/parallel/communicator.hpp"
#include "morphvq/study/study.hpp"

namespace morphvq {

/// Every statistic that the study allows, for every kind of variable. Collective; the root's
/// findings are whole.
void test_groups(const Communicator& comm, const Study& study, Findings& findings);

}  // namespace morphvq
