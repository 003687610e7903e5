#pragma once
#include <filesystem>
#include <memory>

#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

/// The sole right to write into a folder, for as long as this object lives.
///
/// The root holds an fcntl lock on FOLDER/.lock, which NFS, GPFS and Lustre honour between nodes
/// and which ends with the process, however that dies. Some mounts keep such locks within a node or
/// have none, so the holder also rewrites the file every two seconds, and a job that finds a file
/// from another host watches it for a few beats before taking over.
class RunLock {
 public:
  /// Makes the folder. Throws SharedInputError if it cannot be written, or if another job holds it.
  /// Collective.
  RunLock(const Communicator& comm, const std::filesystem::path& folder);
  ~RunLock();
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;

 private:
  class Holder;
  std::unique_ptr<Holder> holder_;  ///< On the root only.
};

}  // namespace morphvq
