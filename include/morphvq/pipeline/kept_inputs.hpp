#pragma once
#include <string>
#include <vector>

#include "morphvq/study/request.hpp"

// The statistics keep a copy of the tables and landmarks that they were given, so that a later
// `stats` that names only another grouping loses none of their results.
namespace morphvq {

/// For one rank.
void keep_inputs(const StudyRequest& request, const std::string& group_by,
                 const std::filesystem::path& output);

/// The same for the files of manual landmarks.
void keep_landmarks(const std::vector<std::filesystem::path>& files,
                    const std::filesystem::path& output);

/// Fills what the request lacks from the copies in `run`, and returns a sentence for each.
std::vector<std::string> use_kept_inputs(const std::filesystem::path& run, StudyRequest& request);

/// The column that the statistics in `run` compared, or nothing.
[[nodiscard]] std::string kept_grouping(const std::filesystem::path& run);

}  // namespace morphvq
