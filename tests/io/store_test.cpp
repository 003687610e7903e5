#include "morphvq/io/store.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "morphvq/base/finite.hpp"
#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/joint_store.hpp"
#include "morphvq/io/landmarks.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "support/input_error.hpp"
#include "support/scratch_folder.hpp"

namespace morphvq {
namespace {

using testing::HasSubstr;

struct Assortment {
  bool flag = false;
  std::uint64_t seed = 0;
  Indices indices;
  Vector vector;
  Eigen::Matrix3d column_major = Eigen::Matrix3d::Zero();
  LandmarkSet nested;

  static void fields(auto& self, auto&& visit) {
    visit("flag", self.flag);
    visit("seed", self.seed);
    visit("indices", self.indices);
    visit("vector", self.vector);
    visit("column_major", self.column_major);
    visit("nested", self.nested);
  }
};

Assortment filled_assortment() {
  return {true,
          0xFFFF'FFFF'FFFF'FFFFU,
          {3, -1, 2},
          Vector{{0.1F, 2.0F}},
          Eigen::Matrix3d{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}},
          {"São Tomé", {"", "apex"}, Points{{0.1, 2, 3}, {4, 5, 6}}}};
}

template <class T>
std::filesystem::path stored(const std::filesystem::path& file, const T& value) {
  write_atomically(file, [&](const std::filesystem::path& aside) {
    Store store = Store::create(aside);
    store.write("a/b", value);
    store.close();
  });
  return file;
}

/// While it lives, files cannot grow beyond a size, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &original_);
    const rlimit lowered{bytes, original_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &original_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit original_{};
};

TEST(Store, ReturnsEveryKindOfValueFullOrEmpty) {
  const ScratchFolder folder;
  for (const Assortment& written : {filled_assortment(), Assortment{}}) {
    const auto read = Store::open(stored(folder / "a.h5", written)).read<Assortment>("a/b");
    EXPECT_EQ(read.flag, written.flag);
    EXPECT_EQ(read.seed, written.seed);
    EXPECT_EQ(read.indices, written.indices);
    EXPECT_EQ(read.column_major, written.column_major);
    EXPECT_EQ(read.nested.specimen, written.nested.specimen);
    EXPECT_EQ(read.nested.labels, written.nested.labels);
    ASSERT_EQ(read.vector.size(), written.vector.size());
    EXPECT_EQ(read.vector, written.vector);
    ASSERT_EQ(read.nested.points.rows(), written.nested.points.rows());
    EXPECT_EQ(read.nested.points, written.nested.points);
  }
}

TEST(Store, KeepsMatricesRowMajorAndVectorsOneDimensional) {
  const ScratchFolder folder;
  const Store store = Store::open(stored(folder / "a.h5", filled_assortment()));
  EXPECT_EQ(store.read<MatrixD>("a/b/column_major")(0, 1), 2);
  EXPECT_THAT(store.read<std::vector<float>>("a/b/vector"), testing::ElementsAre(0.1F, 2.0F));
}

TEST(Store, KnowsWhichNamesItHas) {
  const ScratchFolder folder;
  const Store store = Store::open(stored(folder / "a.h5", 1.5));
  EXPECT_TRUE(store.has("a"));
  EXPECT_TRUE(store.has("a/b"));
  EXPECT_FALSE(store.has("a/b/c"));
  EXPECT_FALSE(store.has("x/y/z"));
}

TEST(Store, SameValuesGiveTheSameBytesAtAnotherTime) {
  const ScratchFolder folder;
  const std::string first = read_bytes(stored(folder / "a.h5", filled_assortment()));
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));  // Timestamps count seconds.
  EXPECT_TRUE(first == read_bytes(stored(folder / "b.h5", filled_assortment())));
}

TEST(Store, QuietlyRefusesValuesOfAnotherKindOrShape) {
  const ScratchFolder folder;
  const Store store = Store::open(stored(folder / "a.h5", filled_assortment()));
  testing::internal::CaptureStderr();
  EXPECT_THAT(input_error_of([&] { return store.read<int>("absent"); }),
              HasSubstr("a.h5: cannot read absent"));
  EXPECT_THAT(input_error_of([&] { return store.read<Eigen::Matrix3d>("a/b/nested/points"); }),
              HasSubstr("shape [2, 3]"));
  EXPECT_NE(input_error_of([&] { return store.read<int>("a/b/indices"); }), "");
  EXPECT_NE(input_error_of([&] { return store.read<Indices>("a/b/vector"); }), "");
  EXPECT_NE(input_error_of([&] { return store.read<std::string>("a/b/seed"); }), "");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Store, RefusesFilesThatAreMissingForeignOrTruncated) {
  const ScratchFolder folder;
  const std::string whole = read_bytes(stored(folder / "a.h5", filled_assortment()));
  for (const auto& file : {folder / "absent.h5", folder.write("text.h5", "text"),
                           folder.write("cut.h5", whole.substr(0, whole.size() - 1))}) {
    EXPECT_THAT(input_error_of([&] { return Store::open(file); }), HasSubstr(file.string()));
  }
}

TEST(Store, NoticesOneFlippedBitInASmallOrALargeArray) {
  const ScratchFolder folder;
  for (const int count : {100, 700'001}) {
    const std::vector<float> values(count, 1.1F);
    std::string bytes = read_bytes(stored(folder / "a.h5", values));
    EXPECT_TRUE(Store::open(folder / "a.h5").read<std::vector<float>>("a/b") == values);
    bytes[bytes.find(std::string_view(reinterpret_cast<const char*>(values.data()), 400))] ^= 1;
    const auto file = folder.write("flipped.h5", bytes);
    EXPECT_THAT(input_error_of([&] { return Store::open(file).read<std::vector<float>>("a/b"); }),
                HasSubstr("damaged"));
  }
}

TEST(Store, WritesNoNumberThatIsNotFinite) {
  const ScratchFolder folder;
  Assortment spoilt = filled_assortment();
  spoilt.vector[1] = std::nanf("");
  EXPECT_THROW(stored(folder / "a.h5", spoilt), NotFinite);
  EXPECT_THROW(stored(folder / "a.h5", HUGE_VAL), NotFinite);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Store, AFullDiskIsAnErrorAndLeavesNoFile) {
  const ScratchFolder folder;
  {
    const FileSizeLimit limit(4096);
    // HDF5 writes a large array at once, and holds a small one back.
    EXPECT_THROW(stored(folder / "large.h5", Indices(100'000)), std::runtime_error);
    EXPECT_THROW(stored(folder / "small.h5", Indices(2000)), std::runtime_error);
    EXPECT_THROW(write_text(folder / "text", std::string(5000, 'x')), std::runtime_error);
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_EQ(Store::open(stored(folder / "small.h5", 7)).read<int>("a/b"), 7);
}

Matrix numbered_matrix(int rows, int columns, int first) {
  return Vector::LinSpaced(Index{rows} * columns, static_cast<float>(first), 1e4F)
      .reshaped(rows, columns);
}

/// Shapes with a small, a large and an empty dataset, and a matrix whose rows are in reverse order.
void write_shapes_jointly(const Communicator& comm, const std::filesystem::path& file, int count) {
  SpreadMatrix spread{"spread", {}, {}};
  for (const int shape : owned_shapes(comm, count)) spread.numbers.push_back(count - 1 - shape);
  spread.rows = numbered_matrix(count, 7, 0).cast<double>()(spread.numbers, Eigen::all);
  const auto of_shape = [](int shape, const DatasetSink& sink) {
    sink.write(fmt::format("shapes/{}/small", shape), shape);
    sink.write(fmt::format("shapes/{}/large", shape), numbered_matrix(700 + shape, 3, shape));
    sink.write(fmt::format("shapes/{}/empty", shape), Indices());
  };
  const auto common = [](const DatasetSink& sink) { sink.write("title", std::string(9000, 't')); };
  write_joint_store(comm, file, {common, {spread}, count, of_shape}, ignore_progress);
}

TEST(DistributedStore, AllRanksTogetherWriteWhatOneWould) {
  const Communicator comm = Communicator::world();
  const ScratchFolder folder;
  const std::filesystem::path joint = comm.broadcast((folder / "joint.h5").string());
  for (const int count : {2, 300}) {
    write_shapes_jointly(comm, joint, count);
    write_shapes_jointly(Communicator::self(), folder / "alone.h5", count);
    EXPECT_TRUE(read_bytes(joint) == read_bytes(folder / "alone.h5"));
    const Store store = Store::open(joint);
    EXPECT_EQ(store.read<std::string>("title"), std::string(9000, 't'));
    const MatrixD spread = numbered_matrix(count, 7, 0).cast<double>();
    EXPECT_EQ(store.read<MatrixD>("spread"), spread);
    EXPECT_EQ(read_owned_rows(comm, store, "spread"),
              spread(owned_shapes(comm, count), Eigen::all));
    for (int shape = 0; shape < count; ++shape) {
      EXPECT_EQ(store.read<int>(fmt::format("shapes/{}/small", shape)), shape);
      EXPECT_EQ(store.read<MatrixD>(fmt::format("shapes/{}/large", shape)),
                numbered_matrix(700 + shape, 3, shape).cast<double>());
    }
    comm.barrier();
  }
}

TEST(Store, NoticesDamageToRowsThatAreReadInShares) {
  const ScratchFolder folder;
  const MatrixD values = numbered_matrix(400, 7, 1).cast<double>();
  std::string bytes = read_bytes(stored(folder / "a.h5", values));
  bytes[bytes.find(std::string_view(reinterpret_cast<const char*>(values.data()), 400))] ^= 1;
  const Store store = Store::open(folder.write("flipped.h5", bytes));
  EXPECT_THAT(input_error_of([&] { return read_owned_rows(Communicator::self(), store, "a/b"); }),
              HasSubstr("damaged"));
}

TEST(Store, ServesSeveralThreadsAtOnce) {
  const ScratchFolder folder;
  Store store = Store::create(folder / "a.h5");
  const auto write_and_read = [&](int first) {
    for (int i = first; i < 200; i += 4) {
      const std::string name = "shapes/" + std::to_string(i);
      store.write(name, Indices(i, i));
      EXPECT_EQ(store.read<Indices>(name), Indices(i, i));
    }
  };
  std::vector<std::jthread> threads(4);
  for (int i = 0; i < 4; ++i) threads[i] = std::jthread(write_and_read, i);
}

}  // namespace
}  // namespace morphvq
