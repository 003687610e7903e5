#include "morphvq/pipeline/checkpoints.hpp"

#include <fmt/format.h>

#include <set>

#include "morphvq/analysis/records.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

constexpr const char* checkpoint_extension = ".mvq";

}  // namespace

Checkpoints::Checkpoints(const std::filesystem::path& run)
    : folder_(run / "checkpoints"), analysis_(analysis_file(run)) {}

std::filesystem::path Checkpoints::file(const std::string& kind,
                                        const std::string& dependencies) const {
  const std::string key = checksum(fmt::format("{} {}", checkpoint_format_version, dependencies));
  return folder_ / fmt::format("{}-{}{}", kind, key, checkpoint_extension);
}

void Checkpoints::begin_stage(const std::string& stage, const std::string& reads) {
  stage_ = stage;
  keys_[stage] = checksum_of_values(results_, stage, reads);
}

void Checkpoints::add_result(const std::string& result_checksum) {
  results_ = checksum_of_values(results_, result_checksum);
}

Checkpoint<CheckpointIndex> Checkpoints::index(const std::string& fingerprint) const {
  return named<CheckpointIndex>("index", fingerprint, "the list of checkpoints");
}

void Checkpoints::use_archive(const std::string& fingerprint) {
  if (!index(fingerprint).is_whole()) return;
  for (const auto& entry : index(fingerprint).load().archived) archive_[entry.file] = entry;
}

std::vector<std::string> Checkpoints::not_kept(const std::string& fingerprint) const {
  const auto list = index(fingerprint);
  if (!list.is_whole()) return {};
  const std::vector<std::string> names = list.load().kept;
  const std::set<std::string> kept(names.begin(), names.end());
  std::vector<std::string> others;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder_)) {
    if (file.extension() != checkpoint_extension || file == list.path()) continue;
    if (!kept.contains(file.filename())) others.push_back(file.filename());
  }
  return others;
}

void Checkpoints::prune(const Communicator& comm, const std::string& fingerprint) const {
  const auto names =
      comm.broadcast(comm.is_root() ? not_kept(fingerprint) : std::vector<std::string>());
  const Indices mine = owned_shapes(comm, names.size());
  parallel_for(mine.size(), [&](int i) { std::filesystem::remove(folder_ / names[mine[i]]); });
  comm.barrier();
}

}  // namespace morphvq
