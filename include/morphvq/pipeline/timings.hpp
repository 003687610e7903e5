#pragma once
#include <filesystem>
#include <vector>

#include "morphvq/parallel/stage_log.hpp"

namespace morphvq {

/// Writes timings.csv. Rows that the file already has for other stages stay where they are.
void update_timings(const std::filesystem::path& file, const std::vector<StageTime>& times,
                    int specimens);

}  // namespace morphvq
