#include "morphvq/study/group_tests.hpp"

namespace morphvq {

void test_groups(const Communicator&, const Study&, Findings&) {}

}  // namespace morphvq
