#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "morphvq/base/error.hpp"
#include "morphvq/io/store.hpp"
#include "morphvq/parallel/save_points.hpp"
#include "morphvq/pipeline/checkpoint_file.hpp"
#include "morphvq/pipeline/collection.hpp"

namespace morphvq {

/// A checksum of anything that a Packer takes.
template <class... T>
[[nodiscard]] std::string checksum_of_values(const T&... values) {
  Bytes bytes;
  (Packer{bytes}(values), ...);
  return checksum({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

/// One value in a file of its own.
template <class T>
class Checkpoint : public CheckpointFile {
 public:
  using CheckpointFile::CheckpointFile;

  [[nodiscard]] T load() const { return Unpacker(read()).take<T>(); }
  /// Throws NotFinite, so that no such value goes further.
  void save(const T& value) const {
    if (!all_finite(value)) refuse_non_finite(subject());
    Bytes record;
    Packer{record}(value);
    write(record);
  }
};

/// Which checkpoints outlast a finished analysis, and which of the others analysis.h5 holds.
struct CheckpointIndex {
  struct Archived {
    std::string file;
    std::string dataset;
    Digest digest = 0;

    static void fields(auto& self, auto&& visit) {
      visit("file", self.file);
      visit("dataset", self.dataset);
      visit("digest", self.digest);
    }
  };
  std::vector<std::string> kept;
  std::vector<Archived> archived;

  void keep(const std::filesystem::path& file) { kept.push_back(file.filename()); }
  void archive(const CheckpointFile& checkpoint, std::string dataset) {
    archived.push_back(
        {checkpoint.path().filename(), std::move(dataset), checkpoint.digest().value_or(0)});
  }
  static void fields(auto& self, auto&& visit) {
    visit("kept", self.kept);
    visit("archived", self.archived);
  }
};

/// RUN/checkpoints, on a file system that all ranks see. A file is named after all that it depends
/// on, so one that is whole is right to use.
///
/// A stage's key covers what it reads of the input and the settings, and the very bytes that the
/// stages before it made. Work is therefore never mixed with that of an earlier stage which was
/// since redone and rounded otherwise, and it survives a change that leaves those bytes alone.
class Checkpoints {
 public:
  explicit Checkpoints(const std::filesystem::path& run);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path file(const std::string& kind,
                                           const std::string& dependencies) const;
  template <class T>
  [[nodiscard]] Checkpoint<T> named(const std::string& kind, const std::string& dependencies,
                                    const std::string& subject) const {
    return {file(kind, layout_of<T>() + dependencies), subject};
  }

  /// Every rank calls these two alike, stage by stage.
  void begin_stage(const std::string& stage, const std::string& reads);
  void add_result(const std::string& result_checksum);
  /// Later stages depend on these results in place of all so far, which are returned.
  std::string exchange_results(std::string results) {
    return std::exchange(results_, std::move(results));
  }
  [[nodiscard]] const std::string& stage() const { return stage_; }
  /// Of a stage that has begun.
  [[nodiscard]] const std::string& key(const std::string& stage) const { return keys_.at(stage); }

  [[nodiscard]] Checkpoint<CheckpointIndex> index(const std::string& fingerprint) const;
  /// Lets has() draw on RUN/analysis.h5, whose fingerprint this is.
  void use_archive(const std::string& fingerprint);
  /// Whether the checkpoint is whole, or could be made so from analysis.h5.
  template <class T>
  [[nodiscard]] bool has(const Checkpoint<T>& checkpoint) const {
    if (checkpoint.is_whole()) return true;
    const auto found = archive_.find(checkpoint.path().filename());
    if (found == archive_.end()) return false;
    try {
      checkpoint.save(Store::open(analysis_).read<T>(found->second.dataset));
    } catch (const InputError&) {
      return false;
    }
    if (checkpoint.digest() == found->second.digest) return true;
    std::filesystem::remove(checkpoint.path());
    return false;
  }

  /// Removes all that the index of this analysis does not keep. Collective.
  void prune(const Communicator& comm, const std::string& fingerprint) const;

 private:
  [[nodiscard]] std::vector<std::string> not_kept(const std::string& fingerprint) const;

  std::filesystem::path folder_;
  std::filesystem::path analysis_;
  std::string results_;
  std::string stage_;
  std::map<std::string, std::string> keys_;
  std::map<std::string, CheckpointIndex::Archived> archive_;
};

}  // namespace morphvq
