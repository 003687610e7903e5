#pragma once
#include <string>
#include <vector>

#include "morphvq/pipeline/stages.hpp"

namespace morphvq {

struct Stage {
  std::string name;
  void (*run)(const Job&, RunState&, const Progress&) = nullptr;
  bool wanted = true;
  /// A checksum of every setting and every part of the collection that it reads, even if an earlier
  /// stage reads the same. What earlier stages make is accounted for.
  std::string reads;
  /// Every member of RunState that it fills or changes. A stage without this is run by every job,
  /// and skips the specimens that it has done by checkpoints of its own.
  StateParts (*makes)(const Job&, RunState&) = nullptr;
  /// It builds what all specimens are fitted to, and sees none that were set aside.
  bool builds_model = false;
};

/// The stages in order, with all that resuming needs to know of them.
[[nodiscard]] std::vector<Stage> plan_stages(const Settings& settings,
                                             const Collection& collection);

/// A checksum of all that decides analysis.h5.
[[nodiscard]] std::string fingerprint_of(const std::vector<Stage>& plan);

/// Runs or restores each stage, and writes analysis.h5 into `folder`. Collective.
void run_stages(const Job& job, const std::vector<Stage>& plan, StageLog& log,
                const std::filesystem::path& folder);

}  // namespace morphvq
