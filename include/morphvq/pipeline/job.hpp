#pragma once
#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "kernels/device.hpp"
#include "morphvq/parallel/stage_log.hpp"
#include "morphvq/parallel/stop.hpp"
#include "morphvq/pipeline/checkpoints.hpp"
#include "morphvq/pipeline/run_folder.hpp"
#include "morphvq/pipeline/settings.hpp"

// What every stage is given, and its means of saving work. Functions of a Job are collective unless
// they take a shape.
namespace morphvq {

/// What is fixed before the first stage.
struct Job {
  Communicator comm;
  kernels::Device& device;
  Settings settings;
  Collection collection;
  RunFolder folder;
  Checkpoints& checkpoints;
  const StageLog& log;

  [[nodiscard]] int size() const { return collection.size(); }
  [[nodiscard]] Indices owned() const { return owned_shapes(comm, size()); }
};

/// A specimen's own file, for something of this `kind` that depends on nothing else.
template <class T>
[[nodiscard]] Checkpoint<T> specimen_checkpoint(const Job& job, int shape, const std::string& kind,
                                                const std::string& dependencies) {
  return job.checkpoints.named<T>(kind,
                                  checksum_of_values(job.collection.names[shape], dependencies),
                                  "the " + kind + " of " + job.collection.files[shape]);
}

/// This rank's shapes that are not done. Tells the user how many of all are.
[[nodiscard]] Indices unfinished_shapes(const Job& job, const std::function<bool(int)>& is_done);

/// This rank's shapes for which checkpoint(job, shape) is yet to be made.
[[nodiscard]] Indices without_checkpoint(const Job& job, auto checkpoint) {
  return unfinished_shapes(job,
                           [&](int shape) { return job.checkpoints.has(checkpoint(job, shape)); });
}

/// One file with the shared parts and then those of every shape, whatever the number of ranks.
class StateFile {
 public:
  /// For the stage that is running. The job and the state must outlive it.
  StateFile(const Job& job, const std::string& kind, const StateParts& state);

  [[nodiscard]] const std::filesystem::path& path() const { return file_; }
  /// Fills the state and returns its digest, or leaves it alone unless all of it is whole.
  [[nodiscard]] std::optional<Digest> restore() const;
  Digest save() const;

 private:
  [[nodiscard]] Bytes packed(int shape) const;

  const Job& job_;
  const StateParts& state_;
  std::filesystem::path file_;
};

/// Saves the loop of the running stage every ten seconds, or as rarely as keeps that under 1% of
/// the time, and before the job stops.
class StageSavePoints : public SavePoints {
 public:
  explicit StageSavePoints(const Job& job);
  bool restore(const StateParts& state) const override;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool is_due() const override;
  void save(const StateParts& state) const override;

  const Job& job_;
  StopDeferral deferral_;
  mutable Clock::time_point next_save_;
};

}  // namespace morphvq
