#include "morphvq/pipeline/checkpoint_file.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <cerrno>
#include <cstring>
#include <span>
#include <utility>

#include "morphvq/base/finite.hpp"
#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/joint_file.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

RecordPlace place_for(std::span<const std::byte> record, std::uint64_t offset = 0) {
  return {offset, record.size(), XXH3_64bits(record.data(), record.size())};
}

/// Puts the records one after another, and appends the place of this index, which follows them.
std::vector<RecordPlace> finished_index(std::vector<RecordPlace> places) {
  std::uint64_t end = 0;
  for (RecordPlace& place : places) place.offset = std::exchange(end, end + place.size);
  places.push_back(place_for(std::as_bytes(std::span(places)), end));
  return places;
}

}  // namespace

Digest write_records(const Communicator& comm, const std::filesystem::path& file,
                     const Bytes& first, const ShapeTable<Bytes>& of_shapes) {
  const Indices owned = owned_shapes(comm, of_shapes.size());
  ShapeTable<RecordPlace> places(of_shapes.size());
  parallel_for(owned.size(), [&](int i) { places[owned[i]] = place_for(of_shapes[owned[i]]); });
  share_with_all(comm, places);
  places.insert(places.begin(), comm.broadcast(place_for(first)));
  const std::vector<RecordPlace> index = finished_index(std::move(places));
  const auto ending = std::as_bytes(std::span(index));
  write_jointly(comm, file, index.back().offset + ending.size(), [&](const WriteAt& write_at) {
    for (const int shape : owned) write_at(index[shape + 1].offset, of_shapes[shape]);
    if (!comm.is_root()) return;
    write_at(0, first);
    write_at(index.back().offset, ending);
  });
  return index.back().checksum;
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
  const std::vector<RecordPlace> index = finished_index({place_for(record)});
  std::ofstream stream(file_, std::ios::binary);
  for (const auto part : {std::span(record), std::as_bytes(std::span(index))}) {
    stream.write(reinterpret_cast<const char*>(part.data()), std::ssize(part));
  }
  if (stream) stream.close();
  if (stream) return;
  const int cause = errno;
  std::error_code ignored;
  std::filesystem::remove(file_, ignored);
  fail_to_write(file_, cause);
}

void refuse_non_finite(const std::string& subject) {
  throw NotFinite(
      fmt::format("{} came out with numbers that are not finite, and was not used. Look at the "
                  "meshes with `morphvq inspect`, or try settings closer to the defaults.",
                  subject));
}

}  // namespace morphvq
