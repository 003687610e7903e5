#pragma once
#include <filesystem>
#include <string>
#include <vector>

namespace morphvq {

/// The part that both `run` and `stats` write.
inline constexpr const char* statistics_part = "statistics";
/// The part that `project` writes.
inline constexpr const char* projection_part = "projection";

/// Replaces sets of files in a folder so that old and new never mix. Each part is made aside, in
/// FOLDER/.new/PART. FOLDER/.written/PART lists the files that it last put in place: those are all
/// that is ever removed, so whatever else the user keeps there is safe. For one rank, which holds
/// the folder's RunLock; any rank may write into aside().
class ResultParts {
 public:
  explicit ResultParts(std::filesystem::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] std::filesystem::path aside(const std::string& part) const;
  /// Removes what a killed job left aside.
  void discard(const std::string& part) const;
  /// Whether it was ever put in place.
  [[nodiscard]] bool was_written(const std::string& part) const {
    return std::filesystem::exists(list_file(part));
  }
  /// Whether it was put in place, and none of its files has gone since.
  [[nodiscard]] bool is_in_place(const std::string& part) const;

  /// Removes all earlier files of these parts, and then moves the new ones in, part by part. A file
  /// that is `spared` is neither removed nor replaced. Throws InputError, having changed nothing,
  /// if a file of the user's is in the way.
  void publish(const std::vector<std::string>& parts,
               const std::vector<std::filesystem::path>& spared = {}) const;

 private:
  [[nodiscard]] std::filesystem::path list_file(const std::string& part) const;
  [[nodiscard]] std::vector<std::filesystem::path> listed(const std::string& part) const;
  void refuse_files_in_the_way(const std::string& part,
                               const std::vector<std::filesystem::path>& spared) const;
  void withdraw(const std::filesystem::path& name) const;

  std::filesystem::path folder_;
};

}  // namespace morphvq
