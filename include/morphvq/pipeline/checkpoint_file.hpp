#pragma once
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "morphvq/parallel/shape_exchange.hpp"

// A checkpoint file holds packed records, then an index with each one's place and checksum, then
// the index's own. Any damage to it is noticed.
namespace morphvq {

/// Part of every checkpoint's name. Raise it when a stage's results change while its settings and
/// the members of its records do not: the earlier checkpoints are then computed again.
inline constexpr int checkpoint_format_version = 1;

/// A checksum of a file's content.
using Digest = std::uint64_t;

struct RecordPlace {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  Digest checksum = 0;
};

/// Writes the root's `first` record and then each shape's, which its owner gives and puts in place.
/// Atomic. Throws std::system_error when a write fails. Collective.
Digest write_records(const Communicator& comm, const std::filesystem::path& file,
                     const Bytes& first, const ShapeTable<Bytes>& of_shapes);

/// Answers with nothing where the file is missing, cut short or damaged.
class RecordReader {
 public:
  explicit RecordReader(const std::filesystem::path& file);
  [[nodiscard]] std::optional<Digest> digest() const { return digest_; }
  [[nodiscard]] std::optional<Bytes> record(std::size_t number);

 private:
  [[nodiscard]] std::optional<Bytes> read(const RecordPlace& place);

  std::ifstream stream_;
  std::uint64_t size_ = 0;
  std::vector<RecordPlace> index_;
  std::optional<Digest> digest_;
};

/// A file of one record. It is not synced: what a crash spoils is computed again.
class CheckpointFile {
 public:
  /// `subject` says what it holds, in messages.
  CheckpointFile(std::filesystem::path file, std::string subject)
      : file_(std::move(file)), subject_(std::move(subject)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return file_; }
  /// Reads and checks all of it.
  [[nodiscard]] bool is_whole() const;
  [[nodiscard]] std::optional<Digest> digest() const { return RecordReader(file_).digest(); }

 protected:
  [[nodiscard]] const std::string& subject() const { return subject_; }
  [[nodiscard]] Bytes read() const;
  void write(const Bytes& record) const;

 private:
  std::filesystem::path file_;
  std::string subject_;
};

/// Throws NotFinite with a message for the user.
[[noreturn]] void refuse_non_finite(const std::string& subject);

}  // namespace morphvq
