#include "morphvq/pipeline/checkpoint_file.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <cerrno>
#include <cstring>

#include "morphvq/base/finite.hpp"
#include "morphvq/io/atomic_file.hpp"

namespace morphvq {

RecordWriter::RecordWriter(std::filesystem::path file)
    : file_(std::move(file)), stream_(file_, std::ios::binary) {
  if (!stream_) fail_to_write(file_, errno);
}

RecordPlace RecordWriter::append(const void* bytes, std::size_t size) {
  stream_.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size));
  if (!stream_) fail_to_write(file_, errno);
  size_ += size;
  return {size_ - size, size, XXH3_64bits(bytes, size)};
}

void RecordWriter::add(const Bytes& record) {
  index_.push_back(append(record.data(), record.size()));
}

void RecordWriter::finish() {
  const RecordPlace index = append(index_.data(), index_.size() * sizeof(RecordPlace));
  append(&index, sizeof index);
  stream_.close();
  if (!stream_) fail_to_write(file_, errno);
}

RecordReader::RecordReader(const std::filesystem::path& file) : stream_(file, std::ios::binary) {
  RecordPlace place;
  stream_.seekg(-static_cast<std::streamoff>(sizeof place), std::ios::end);
  if (!stream_.read(reinterpret_cast<char*>(&place), sizeof place)) return;
  size_ = stream_.tellg();
  const std::optional<Bytes> index = read(place);
  if (!index || index->empty() || index->size() % sizeof place != 0) return;
  index_.resize(index->size() / sizeof place);
  std::memcpy(index_.data(), index->data(), index->size());
  digest_ = place.checksum;
}

std::optional<Bytes> RecordReader::read(const RecordPlace& place) {
  if (place.offset > size_ || place.size > size_ - place.offset) return std::nullopt;
  Bytes bytes(place.size);
  stream_.seekg(static_cast<std::streamoff>(place.offset));
  stream_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  if (!stream_ || XXH3_64bits(bytes.data(), bytes.size()) != place.checksum) return std::nullopt;
  return bytes;
}

std::optional<Bytes> RecordReader::record(std::size_t number) {
  return number < index_.size() ? read(index_[number]) : std::nullopt;
}

bool CheckpointFile::is_whole() const { return RecordReader(file_).record(0).has_value(); }

Bytes CheckpointFile::read() const {
  std::optional<Bytes> record = RecordReader(file_).record(0);
  if (!record) {
    throw std::runtime_error(
        fmt::format("{}, which held {}, was lost or damaged while the job ran. The same command "
                    "makes it again, and resumes.",
                    file_.string(), subject_));
  }
  return std::move(*record);
}

void CheckpointFile::write(const Bytes& record) const {
  try {
    RecordWriter writer(file_);
    writer.add(record);
    writer.finish();
  } catch (const std::system_error&) {
    std::error_code ignored;
    std::filesystem::remove(file_, ignored);
    throw;
  }
}

void refuse_non_finite(const std::string& subject) {
  throw NotFinite(
      fmt::format("{} came out with numbers that are not finite, and was not used. Look at the "
                  "meshes with `morphvq inspect`, or try settings closer to the defaults.",
                  subject));
}

}  // namespace morphvq
