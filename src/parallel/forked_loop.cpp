#include "morphvq/parallel/forked_loop.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <new>
#include <thread>
#include <vector>

#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

/// Which items are taken and done, in memory that forked processes share.
class SharedTally {
 public:
  explicit SharedTally(std::size_t count)
      : count_(static_cast<int>(count)),
        bytes_((count + first_flag) * sizeof(int)),
        cells_(static_cast<int*>(
            mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
    if (cells_ == MAP_FAILED) throw std::bad_alloc();
  }
  ~SharedTally() { munmap(cells_, bytes_); }
  SharedTally(const SharedTally&) = delete;
  SharedTally& operator=(const SharedTally&) = delete;

  /// Does the next item that nobody has taken. False if there is none.
  bool do_next(const std::function<void(int)>& body) const {
    const int item = cell(next)++;
    if (item >= count_) return false;
    body(item);
    cell(first_flag + item) = 1;
    ++cell(finished);
    return true;
  }
  [[nodiscard]] bool is_done(int item) const { return cell(first_flag + item) != 0; }
  [[nodiscard]] double share_done() const { return cell(finished) / static_cast<double>(count_); }

 private:
  enum Cell { next, finished, first_flag };
  [[nodiscard]] std::atomic_ref<int> cell(int place) const {
    return std::atomic_ref(cells_[place]);
  }

  int count_;
  std::size_t bytes_;
  int* cells_;
};

/// Copies of this process, which do not outlive this object or the process.
class ForkedCopies {
 public:
  ForkedCopies(int count, const std::function<void()>& work) {
    const pid_t parent = getpid();
    for (int copy = 0; copy < count; ++copy) {
      const pid_t child = fork();
      if (child > 0) children_.push_back(child);
      if (child != 0) continue;
      try {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent) work();
      } catch (...) {
        _exit(1);
      }
      _exit(0);
    }
  }
  ~ForkedCopies() {
    for (const pid_t child : children_) kill(child, SIGKILL);
    for (const pid_t child : children_) waitpid(child, nullptr, 0);
  }
  ForkedCopies(const ForkedCopies&) = delete;
  ForkedCopies& operator=(const ForkedCopies&) = delete;

  [[nodiscard]] bool are_working() {
    std::erase_if(children_, [](pid_t child) { return waitpid(child, nullptr, WNOHANG) != 0; });
    return !children_.empty();
  }

 private:
  std::vector<pid_t> children_;
};

void share_out(const SharedTally& tally, int copy_count, const Progress& progress,
               const std::function<void(int)>& body) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  ForkedCopies copies(copy_count, [&] {
    while (tally.do_next(body)) {
    }
  });
  Clock::duration longest_item{};
  for (auto start = Clock::now(); tally.do_next(body); start = Clock::now()) {
    longest_item = std::max(longest_item, Clock::now() - start);
    progress(tally.share_done());
  }
  // A copy hangs if it needs a lock that another thread held at the fork.
  const auto deadline = Clock::now() + 3 * longest_item + 2s;
  while (copies.are_working() && Clock::now() < deadline) std::this_thread::sleep_for(1ms);
}

}  // namespace

void forked_for(std::size_t count, const Progress& progress, const std::function<void(int)>& body) {
  const SharedTally tally(count);
  const int workers = Communicator::world().size() == 1 ? thread_count() : 1;
  share_out(tally, std::min(workers, static_cast<int>(count)) - 1, progress, body);
  for (int item = 0; item < static_cast<int>(count); ++item) {
    if (!tally.is_done(item)) body(item);
  }
}

}  // namespace morphvq
