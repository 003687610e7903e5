#include "support/instruction_sets.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace morphvq {

void for_each_instruction_set(const std::function<void()>& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace morphvq
