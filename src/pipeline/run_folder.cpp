#include "morphvq/pipeline/run_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "morphvq/base/error.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;

constexpr const char* checkpoints = "checkpoints";

[[noreturn]] void refuse(const fs::path& root, const std::string& reason) {
  throw InputError(fmt::format(
      "{} {}. Choose another folder with -o, or remove this one. No files were changed.",
      root.string(), reason));
}

std::string first_difference(const InputRecord& stored, const InputRecord& given) {
  for (std::size_t i = 0; i < stored.names.size(); ++i) {
    const auto found = std::find(given.names.begin(), given.names.end(), stored.names[i]);
    if (found == given.names.end()) return stored.names[i] + " is no longer among the meshes";
    if (given.checksums[found - given.names.begin()] != stored.checksums[i]) {
      return "the mesh of " + stored.names[i] + " has changed";
    }
  }
  return fmt::format("it has {} specimens, not {}", stored.names.size(), given.names.size());
}

/// An unfinished run is the same job while most of its meshes remain: the user has mended a few.
bool mostly_within(const InputRecord& stored, const InputRecord& given) {
  const std::set<std::string> present(given.checksums.begin(), given.checksums.end());
  return 2 * std::count_if(stored.checksums.begin(), stored.checksums.end(),
                           [&](const std::string& sum) { return present.contains(sum); }) >
         std::ssize(stored.checksums);
}

}  // namespace

RunFolder::RunFolder(fs::path root, const Collection& collection, const Settings& settings)
    : root_(std::move(root)),
      input_{collection.names, collection.checksums},
      preparation_(
          fmt::format("{} {} {} ", MORPHVQ_VERSION, settings.vertices, settings.eigenpairs)) {
  std::string everything = to_toml(settings);
  for (int shape = 0; shape < collection.size(); ++shape) {
    everything += fmt::format("{}/{}/{}\n", collection.names[shape], collection.checksums[shape],
                              static_cast<int>(collection.sides[shape]));
  }
  fingerprint_ = checksum(everything);
}

void RunFolder::claim() const {
  std::error_code failure;
  fs::create_directories(root_, failure);
  if (!failure && access(root_.c_str(), W_OK) != 0) failure.assign(errno, std::generic_category());
  if (failure) {
    throw InputError(fmt::format("cannot write to the folder {}: {}. Choose another with -o.",
                                 root_.string(), failure.message()));
  }

  const Checkpoint<InputRecord> mark(root_ / checkpoints / "input.h5");
  if (fs::exists(analysis_file(root_))) {
    const auto stored = open_analysis(root_).read<InputRecord>("input");
    if (stored != input_) {
      refuse(root_, "holds a run of other input: " + first_difference(stored, input_));
    }
  } else if (mark.exists()) {
    if (!mostly_within(mark.load(), input_)) {
      refuse(root_,
             "holds an unfinished run of other input: " + first_difference(mark.load(), input_));
    }
  } else {
    for (const char* name :
         {"specimens.csv", "scores", "timings.csv", "settings.toml", checkpoints}) {
      const fs::path path = root_ / name;
      if (fs::exists(path) && !fs::is_empty(path)) {
        refuse(root_, fmt::format("holds no run, but has a {} that a run would replace", name));
      }
    }
  }
  mark.save(input_);
}

bool RunFolder::is_finished() const {
  return fs::exists(analysis_file(root_)) &&
         open_analysis(root_).read<std::string>("fingerprint") == fingerprint_;
}

void RunFolder::remove_checkpoints() const { fs::remove_all(root_ / checkpoints); }

fs::path RunFolder::checkpoint_file(const std::string& dependencies,
                                    const std::string& stage) const {
  return root_ / checkpoints / fmt::format("{}-{}.h5", stage, checksum(dependencies));
}

}  // namespace morphvq
