#include "morphvq/pipeline/run_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "morphvq/base/error.hpp"
#include "morphvq/pipeline/checkpoints.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;

constexpr std::array result_names{
    "analysis.h5", "checkpoints",   "classification.csv", "exports",    "report.html",
    "scores",      "settings.toml", "specimens.csv",      "statistics", "timings.csv"};

[[noreturn]] void refuse(const fs::path& root, const std::string& reason) {
  throw InputError(fmt::format(
      "{} {}. Choose another folder with -o, or remove this one. No files were changed.",
      root.string(), reason));
}

void refuse_foreign_files(const fs::path& root) {
  for (const char* name : result_names) {
    if (fs::exists(root / name) && !fs::is_empty(root / name)) {
      throw InputError(
          fmt::format("{} holds no run, but has a {} that a run would replace. Rename that, or "
                      "choose another folder with -o. No files were changed.",
                      root.string(), name));
    }
  }
}

void remove_partial_files(const fs::path& folder) {
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.filename().string().starts_with('.') && file.extension() == ".partial")
      fs::remove(file);
  }
}

}  // namespace

bool is_result_name(const fs::path& name) {
  return std::find(result_names.begin(), result_names.end(), name) != result_names.end();
}

void refuse_inputs_among_results(const fs::path& run, const std::vector<fs::path>& inputs) {
  const fs::path root = fs::weakly_canonical(fs::absolute(run));
  for (const fs::path& input : inputs) {
    // Replacing either a link or the file that it names would change the input.
    const fs::path given = fs::absolute(input);
    for (const fs::path& file : {fs::weakly_canonical(given),
                                 fs::weakly_canonical(given.parent_path()) / given.filename()}) {
      const fs::path inside = file.lexically_relative(root);
      if (inside.empty() || !is_result_name(*inside.begin())) continue;
      throw InputError(fmt::format(
          "{} is input, but the run writes its own {} there. Copy it to another name, or choose "
          "another folder with -o. No files were changed.",
          input.string(), inside.begin()->string()));
    }
  }
}

RunFolder::RunFolder(fs::path root, const Collection& collection, std::string fingerprint)
    : root_(std::move(root)),
      input_{collection.names, collection.checksums},
      excluded_(collection.excluded_names()),
      fingerprint_(std::move(fingerprint)) {}

/// It is the same collection while most of its meshes remain: the user has mended or dropped a few.
void RunFolder::refuse_other_input(const InputRecord& stored, const char* what) const {
  const std::set<std::string> given(input_.checksums.begin(), input_.checksums.end());
  std::vector<std::string> gone;
  for (std::size_t i = 0; i < stored.names.size(); ++i) {
    if (given.contains(stored.checksums.at(i))) continue;
    if (std::ranges::count(excluded_, stored.names[i]) == 0) gone.push_back(stored.names[i]);
  }
  if (gone.empty() || 2 * gone.size() < stored.names.size()) return;
  refuse(root_, fmt::format("holds {} of other input: {} of its {} meshes, such as {}, have "
                            "changed or are not among these",
                            what, gone.size(), stored.names.size(), gone.front()));
}

void RunFolder::claim() const {
  const Checkpoints checkpoints(root_);
  const Checkpoint<InputRecord> mark(checkpoints.folder() / "input", "the list of meshes");
  if (fs::exists(analysis_file(root_))) {
    refuse_other_input(open_analysis(root_).read<InputRecord>("input"), "a run");
  } else if (mark.is_whole()) {
    refuse_other_input(mark.load(), "an unfinished run");
  } else if (!fs::exists(mark.path())) {
    refuse_foreign_files(root_);
  }
  fs::create_directories(checkpoints.folder());
  remove_partial_files(checkpoints.folder());
  remove_partial_files(root_);
  if (!mark.is_whole() || mark.load() != input_) mark.save(input_);
}

std::string stored_fingerprint(const fs::path& folder) {
  if (!fs::exists(analysis_file(folder))) return {};
  return open_analysis(folder).read<std::string>("fingerprint");
}

}  // namespace morphvq
