#include "morphvq/pipeline/kept_inputs.hpp"

#include <algorithm>
#include <map>

#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/file_bytes.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;

constexpr const char* kept_groups = "statistics/inputs/groups.csv";
constexpr const char* kept_group_by = "statistics/inputs/group_by";
constexpr const char* kept_semilandmarks = "statistics/inputs/semilandmarks.csv";
constexpr const char* kept_landmarks = "statistics/inputs/landmarks";

}  // namespace

void keep_inputs(const StudyRequest& request, const std::string& group_by, const fs::path& output) {
  if (!group_by.empty()) write_text(output / kept_group_by, group_by);
  if (request.groups) write_text(output / kept_groups, read_bytes(*request.groups));
  if (request.semilandmarks) {
    write_text(output / kept_semilandmarks, read_bytes(*request.semilandmarks));
  }
}

void keep_landmarks(const std::vector<fs::path>& files, const fs::path& output) {
  // A file's name may be its specimen's, so files of one name go into folders of their own.
  std::map<fs::path, int> uses;
  for (const fs::path& file : files) {
    const int earlier = uses[file.filename()]++;
    write_text(
        output / kept_landmarks / (earlier > 0 ? std::to_string(earlier) : "") / file.filename(),
        read_bytes(file));
  }
}

std::string kept_grouping(const fs::path& run) {
  return fs::exists(run / kept_group_by) ? read_bytes(run / kept_group_by) : "";
}

std::vector<std::string> use_kept_inputs(const fs::path& run, StudyRequest& request) {
  std::vector<std::string> remarks;
  if (!request.groups && fs::exists(run / kept_groups)) {
    request.groups = run / kept_groups;
    remarks.push_back("The groups are those of " + request.groups->string());
  }
  if (request.landmarks.empty() && fs::exists(run / kept_landmarks)) {
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(run / kept_landmarks)) {
      if (entry.is_regular_file()) request.landmarks.push_back(entry.path());
    }
    std::ranges::sort(request.landmarks);
    if (!request.semilandmarks && fs::exists(run / kept_semilandmarks)) {
      request.semilandmarks = run / kept_semilandmarks;
    }
    remarks.push_back("The manual landmarks are those in " + (run / kept_landmarks).string());
  }
  return remarks;
}

}  // namespace morphvq
