#include "morphvq/pipeline/job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

constexpr std::chrono::seconds least_save_interval{10};

bool on_any_rank(const Communicator& comm, bool condition) {
  return comm.max(condition ? 1 : 0) > 0;
}

StateFile loop_file(const Job& job, const StateParts& state) {
  return {job, job.checkpoints.stage() + "-loop", state};
}

}  // namespace

Indices unfinished_shapes(const Job& job, const std::function<bool(int)>& is_done) {
  Indices shapes = job.owned();
  parallel_for(shapes.size(), [&](int i) {
    if (is_done(shapes[i])) shapes[i] = -1;
  });
  const double done = job.comm.sum(static_cast<double>(std::erase(shapes, -1)));
  if (done > 0) job.log.remark(fmt::format("reuses {} of {} specimens", done, job.size()));
  return shapes;
}

StateFile::StateFile(const Job& job, const std::string& kind, const StateParts& state)
    : job_(job),
      state_(state),
      file_(job.checkpoints.file(kind,
                                 state.layout() + job.checkpoints.key(job.checkpoints.stage()))) {}

std::optional<Digest> StateFile::restore() const {
  Indices shapes = job_.owned();
  shapes.insert(shapes.begin(), StateParts::no_shape);
  RecordReader reader(file_);
  std::vector<Bytes> records;
  for (const int shape : shapes) {
    std::optional<Bytes> record = reader.record(shape - StateParts::no_shape);
    const auto is_available = [&](const auto& part) { return part.is_available(shape); };
    if (!record || !std::ranges::all_of(state_.of(shape), is_available)) break;
    records.push_back(std::move(*record));
  }
  if (on_any_rank(job_.comm, records.size() < shapes.size())) return std::nullopt;
  const auto unpack_record = [&](std::size_t i) {
    Unpacker unpack(records[i]);
    for (const StateParts::Part& part : state_.of(shapes[i])) part.unpack(shapes[i], unpack);
    records[i] = {};
  };
  unpack_record(0);  // It gives the tables their size.
  parallel_for(shapes.size() - 1, [&](int i) { unpack_record(i + 1); });
  return reader.digest();
}

Bytes StateFile::packed(int shape) const {
  Bytes record;
  Packer pack(record);
  try {
    for (const StateParts::Part& part : state_.of(shape)) part.pack(shape, pack);
  } catch (const NotFinite&) {
    refuse_non_finite(
        fmt::format("the result of {}{}", job_.checkpoints.stage(),
                    shape == StateParts::no_shape ? "" : " for " + job_.collection.files[shape]));
  }
  record.shrink_to_fit();
  return record;
}

Digest StateFile::save() const {
  const Indices owned = job_.owned();
  ShapeTable<Bytes> records(job_.size());
  parallel_for(owned.size(), [&](int i) { records[owned[i]] = packed(owned[i]); });
  return write_records(job_.comm, file_,
                       job_.comm.is_root() ? packed(StateParts::no_shape) : Bytes(), records);
}

StageSavePoints::StageSavePoints(const Job& job)
    : job_(job), next_save_(Clock::now() + least_save_interval) {}

bool StageSavePoints::restore(const StateParts& state) const {
  if (!loop_file(job_, state).restore()) return false;
  job_.log.remark("resumes from where it was saved");
  return true;
}

bool StageSavePoints::is_due() const {
  return on_any_rank(job_.comm, stop_is_requested() || Clock::now() > next_save_);
}

void StageSavePoints::save(const StateParts& state) const {
  constexpr int work_per_save = 100;
  const auto start = Clock::now();
  loop_file(job_, state).save();
  const auto end = Clock::now();
  next_save_ = end + std::max<Clock::duration>(least_save_interval, work_per_save * (end - start));
  if (stop_is_requested()) throw Stopped();
}

}  // namespace morphvq
