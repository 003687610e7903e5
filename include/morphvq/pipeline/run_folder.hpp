#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "morphvq/analysis/records.hpp"
#include "morphvq/pipeline/collection.hpp"

namespace morphvq {

/// Whether a run writes a file or a folder of this name directly into RUN.
[[nodiscard]] bool is_result_name(const std::filesystem::path& name);

/// Throws InputError if any of these files lies in `run` under such a name.
void refuse_inputs_among_results(const std::filesystem::path& run,
                                 const std::vector<std::filesystem::path>& inputs);

/// A run's folder, and the analysis that is wanted in it.
class RunFolder {
 public:
  RunFolder(std::filesystem::path root, const Collection& collection, std::string fingerprint);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] const InputRecord& input() const { return input_; }
  /// Of the input, the settings and the program's version.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }

  /// Marks the folder as this input's, and clears it of a killed job's temporary files. Throws
  /// InputError, having changed nothing, if a run would replace results from mostly other input or
  /// files that are not a run's. For one rank, which holds the RunLock.
  void claim() const;

 private:
  void refuse_other_input(const InputRecord& stored, const char* what) const;

  std::filesystem::path root_;
  InputRecord input_;
  std::vector<std::string> excluded_;
  std::string fingerprint_;
};

/// That of the analysis.h5 in a folder, or nothing if there is none.
[[nodiscard]] std::string stored_fingerprint(const std::filesystem::path& folder);

}  // namespace morphvq
