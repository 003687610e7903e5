#pragma once
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace morphvq {

/// What the user asks of the statistics. None of it influences the maps.
struct StudyRequest {
  std::optional<std::filesystem::path> groups;
  std::optional<std::string> group_by;
  std::vector<std::filesystem::path> landmarks;        ///< Placed by hand, to compare with.
  std::optional<std::filesystem::path> semilandmarks;  ///< Which of those slide.
  std::vector<std::string> subset;                     ///< COLUMN=VALUE[,VALUE]; all must hold.
  std::vector<std::string> reference;                  ///< The same.
  std::optional<std::string> model;                    ///< Such as "size + genus/species".
  bool include_flagged = false;
  int permutations = 999;
  std::optional<std::uint64_t> seed;  ///< The run's, unless given.
};

/// Throws InputError for all that is wrong with the groups table or the columns that the request
/// names, so that a run fails before its long work.
void check_design(const StudyRequest& request, const std::vector<std::string>& names);

}  // namespace morphvq
