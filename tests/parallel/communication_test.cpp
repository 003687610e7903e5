#include <gmock/gmock.h>
#include <unistd.h>

#include <ctime>
#include <numeric>
#include <thread>

#include "morphvq/parallel/forked_loop.hpp"
#include "morphvq/parallel/pair_graph.hpp"
#include "morphvq/parallel/pair_results.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/stage_log.hpp"
#include "support/scratch_folder.hpp"

namespace morphvq {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

struct Parcel {
  std::vector<std::string> words;
  Matrix values;

  static void fields(auto& self, auto&& visit) {
    visit("words", self.words);
    visit("values", self.values);
  }
};

TEST(DistributedExchange, BringsTheNeededRecordsAndFreesThemAgain) {
  const Communicator comm = Communicator::world();
  ShapeTable<Parcel> table(7);
  for (const int shape : owned_shapes(comm, 7)) {
    table[shape] = {{"", std::to_string(shape)}, Matrix::Constant(shape, 2, 0.5F)};
  }
  const ShapeExchange exchange(comm, {5, 0, 5, 4});
  exchange.fetch(table);
  for (const int shape : {0, 4, 5}) {
    EXPECT_THAT(table[shape].words, testing::ElementsAre("", std::to_string(shape)));
    EXPECT_EQ(table[shape].values.sum(), static_cast<float>(shape));
  }
  exchange.release(table);
  for (int shape = 0; shape < 7; ++shape) {
    EXPECT_EQ(table[shape].words.empty(), owner_of(comm, shape) != comm.rank());
  }
}

TEST(DistributedExchange, SumsEveryRanksPartAtTheOwner) {
  const Communicator comm = Communicator::world();
  Indices shapes(500);  // Several rounds of messages.
  std::iota(shapes.begin(), shapes.end(), 0);
  ShapeTable<Matrix> table(shapes.size(),
                           Matrix::Constant(1, 1, static_cast<float>(comm.rank() + 1)));
  ShapeExchange(comm, shapes).sum_to_owners(table);
  share_with_all(comm, table);
  for (const Matrix& sum : table) EXPECT_EQ(2 * sum(0, 0), comm.size() * (comm.size() + 1));
}

TEST(DistributedPairs, ResultsReachEveryRankInOrder) {
  const Pairs pairs = all_pairs(9);
  EXPECT_EQ(compute_for_pairs(Communicator::world(), pairs, ignore_progress,
                              [](const Pair& pair) { return pair; }),
            pairs);
}

TEST(DistributedErrors, OneRanksBadInputIsThrownOnAll) {
  const Communicator comm = Communicator::world();
  const auto fail_on_last_rank = [&] {
    share_input_errors(comm, [&] {
      if (comm.rank() == comm.size() - 1) throw InputError("a.ply is empty");
    });
  };
  EXPECT_THAT(fail_on_last_rank, ThrowsMessage<SharedInputError>("a.ply is empty"));
  EXPECT_NO_THROW(throw_any_problems(comm, {}));
}

TEST(Threads, TheLowestFailingItemIsRethrown) {
  const auto fail_from_third = [] {
    parallel_for(20, [](int item) {
      if (item >= 3) throw InputError("item " + std::to_string(item) + ".");
    });
  };
  EXPECT_THAT(fail_from_third, ThrowsMessage<InputError>(HasSubstr("item 3.")));
}

TEST(ForkedLoop, SharesOutTheItemsAndMakesUpForACopyThatDies) {
  const ScratchFolder folder;
  const int threads = thread_count();
  configure_threads(Communicator::self(), 3);
  const pid_t parent = getpid();
  forked_for(8, ignore_progress, [&](int item) {
    if (getpid() != parent) {
      folder.write("forked", "");
      _exit(1);
    }
    while (!std::filesystem::exists(folder / "forked")) std::this_thread::yield();
    folder.write(std::to_string(item), "");
  });
  for (int item = 0; item < 8; ++item)
    EXPECT_TRUE(std::filesystem::exists(folder / std::to_string(item)));
  EXPECT_THROW(forked_for(8, ignore_progress,
                          [](int item) {
                            if (item == 5) throw InputError("five");
                          }),
               InputError);
  configure_threads(Communicator::self(), threads);
}

TEST(DistributedStageLog, CountsTheBytesOfAllRanks) {
  const Communicator comm = Communicator::world();
  StageLog log(comm);
  log.run("send",
          [&](const Progress&) { (void)comm.exchange(std::vector(comm.size(), Bytes(100))); });
  const StageTime time = log.times().at(0);
  EXPECT_EQ(time.bytes_sent, 100 * comm.size() * (comm.size() - 1));
  EXPECT_EQ(time.max_bytes_sent, 100 * (comm.size() - 1));
  EXPECT_EQ(time.max_bytes_received, 100 * (comm.size() - 1));
  EXPECT_EQ(time.collectives, comm.size() > 1 ? 2 : 0);  // With the meeting that ends a stage.
  EXPECT_EQ(time.ranks, comm.size());
  EXPECT_LE(time.min_seconds, time.max_seconds);
}

TEST(DistributedStageLog, TheCriticalPathAddsWorkDoneInTurnButNotWorkDoneAtOnce) {
  const Communicator comm = Communicator::world();
  constexpr double piece = 0.05;
  const auto work = [] {
    const std::clock_t start = std::clock();
    while (static_cast<double>(std::clock() - start) < piece * CLOCKS_PER_SEC) continue;
  };
  StageLog log(comm);
  log.run("at once", [&](const Progress&) { work(); });
  log.run("in turn", [&](const Progress&) {
    for (int rank = 0; rank < comm.size(); ++rank) {
      if (rank == comm.rank()) work();
      comm.barrier();
    }
  });
  // Processor time, which neither waiting nor a busy machine adds to.
  EXPECT_NEAR(log.times()[0].critical_cpu_seconds, piece, 0.8 * piece);
  EXPECT_NEAR(log.times()[1].critical_cpu_seconds, comm.size() * piece, 0.8 * piece);
}

TEST(StageLog, DurationsReadAsPeopleSayThem) {
  EXPECT_EQ(format_duration(41.6), "42 s");
  EXPECT_EQ(format_duration(185), "3 min 05 s");
  EXPECT_EQ(format_duration(7830), "2 h 10 min");
}

}  // namespace
}  // namespace morphvq
