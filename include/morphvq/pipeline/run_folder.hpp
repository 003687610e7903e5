#pragma once
#include <filesystem>
#include <string>

#include "morphvq/analysis/records.hpp"
#include "morphvq/io/atomic_file.hpp"
#include "morphvq/pipeline/collection.hpp"
#include "morphvq/pipeline/settings.hpp"

namespace morphvq {

/// One value in a file of its own, which is either whole or absent.
template <class T>
class Checkpoint {
 public:
  explicit Checkpoint(std::filesystem::path file) : file_(std::move(file)) {}

  [[nodiscard]] bool exists() const { return std::filesystem::exists(file_); }
  [[nodiscard]] T load() const { return Store::open(file_).read<T>("value"); }
  void save(const T& value) const {
    write_atomically(file_, [&](const std::filesystem::path& aside) {
      Store store = Store::create(aside);
      store.write("value", value);
      store.close();
    });
  }

 private:
  std::filesystem::path file_;
};

/// A run's folder, on a file system that all ranks see. Checkpoints are named after all that they
/// depend on, so one that exists is right to use.
class RunFolder {
 public:
  RunFolder(std::filesystem::path root, const Collection& collection, const Settings& settings);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] const InputRecord& input() const { return input_; }
  /// Of the input, the stated sides, the settings and the program's version.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }

  /// Makes the folder and marks it as this input's. Throws InputError, having changed nothing, if
  /// that would replace results from other input or files that are not a run's. For one rank.
  void claim() const;
  /// Whether analysis.h5 holds this very run.
  [[nodiscard]] bool is_finished() const;
  void remove_checkpoints() const;

  /// For what depends only on one specimen's file and the settings of its preparation.
  template <class T>
  [[nodiscard]] Checkpoint<T> specimen_checkpoint(int shape, const std::string& stage) const {
    return Checkpoint<T>(
        checkpoint_file(preparation_ + input_.names[shape] + input_.checksums[shape], stage));
  }
  /// For what depends on the whole run.
  template <class T>
  [[nodiscard]] Checkpoint<T> run_checkpoint(const std::string& stage) const {
    return Checkpoint<T>(checkpoint_file(fingerprint_, stage));
  }

 private:
  [[nodiscard]] std::filesystem::path checkpoint_file(const std::string& dependencies,
                                                      const std::string& stage) const;

  std::filesystem::path root_;
  InputRecord input_;
  std::string preparation_;
  std::string fingerprint_;
};

}  // namespace morphvq
