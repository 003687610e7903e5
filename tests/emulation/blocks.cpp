#include "emulation/blocks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "emulation/fiber.hpp"
#include "emulation/gpu.hpp"

extern "C" std::byte static_shared_begin[], static_shared_end[];

namespace morphvq::emulation {
namespace {

struct Thread {
  uint3 index{};
  Fiber* fiber = nullptr;  ///< Only once it has had to wait.
  bool at_barrier = false;
  unsigned mask = 0;  ///< This and the rest are of its latest warp exchange.
  int source_lane = 0;
  std::uint64_t offered = 0;
  Exchanged received;
};

struct Warp {
  unsigned live = 0;
  unsigned waiting = 0;
};

/// Runs one block at a time. The threads that are ready form a stack, so that a warp runs as far
/// ahead of the others as the barriers let it.
class Scheduler {
 public:
  void prepare(dim3 size, const std::function<void()>& body) {
    body_ = &body;
    count_ = static_cast<int>(size.x * size.y * size.z);
    for (unsigned i = 0; i < static_cast<unsigned>(count_); ++i) {
      threads_[i].index = {i % size.x, i / size.x % size.y, i / (size.x * size.y)};
    }
    while (std::ssize(fibers_) < count_) idle_.push_back(&fibers_.emplace_back(work));
  }

  void run_block() {
    live_ = count_;
    for (int first = 0; first < count_; first += warp_lanes) {
      warps_[first / warp_lanes].live = ~0U >> std::max(0, first + warp_lanes - count_);
    }
    for (int i = 0; i < count_; ++i) threads_[i].at_barrier = true;
    open_barrier();
    running_ = &host_;
    give_way();
  }

  void barrier(int line) {
    if (at_barrier_++ > 0 && line != barrier_line_) {
      fault("threads wait at different barriers, on lines " + std::to_string(barrier_line_) +
            " and " + std::to_string(line));
    }
    barrier_line_ = line;
    threads_[current_].at_barrier = true;
    if (at_barrier_ == live_) open_barrier();
    wait();
  }

  Exchanged exchange(unsigned mask, std::uint64_t value, int source_lane) {
    if ((mask & own_bit()) == 0) fault("a lane is missing from its own mask");
    Thread& thread = threads_[current_];
    thread.mask = mask;
    thread.offered = value;
    thread.source_lane = source_lane;
    own_warp().waiting |= own_bit();
    try_exchange(mask);
    wait();
    return thread.received;
  }

  std::minstd_rand random;  // NOLINT(cert-msc51-cpp): the same orders in every run.

 private:
  static void work();

  [[nodiscard]] unsigned own_bit() const { return 1U << (current_ % warp_lanes); }
  Warp& own_warp() { return warps_[current_ / warp_lanes]; }

  /// Releases the threads upwards or downwards, from a random one.
  void open_barrier() {
    const int step = (upwards_ = !upwards_) ? 1 : count_ - 1;
    int thread = static_cast<int>(random() % count_);
    for (int i = 0; i < count_; ++i) {
      if (std::exchange(threads_[thread].at_barrier, false)) ready_[ready_count_++] = thread;
      thread += step;
      if (thread >= count_) thread -= count_;
    }
    at_barrier_ = 0;
  }

  /// Completes an exchange in the current warp, if all the live lanes of the mask have come.
  void try_exchange(unsigned mask) {
    Warp& warp = own_warp();
    const unsigned lanes = mask & warp.live;
    if ((warp.waiting & lanes) != lanes) return;
    const int first = current_ - current_ % warp_lanes;
    unsigned ballot = 0;
    for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      if (threads_[first + lane].mask != mask) return;
      if (threads_[first + lane].offered != 0) ballot |= 1U << lane;
    }
    warp.waiting &= ~lanes;
    const int order = static_cast<int>(random() % warp_lanes);
    for (int i = 0; i < warp_lanes; ++i) {
      if ((lanes >> (i ^ order) & 1U) == 0) continue;
      Thread& thread = threads_[first + (i ^ order)];
      const bool answered = (lanes >> thread.source_lane & 1U) != 0;
      thread.received = {answered ? threads_[first + thread.source_lane].offered
                                  : std::uint64_t{poison} << 32 | poison,
                         ballot};
      ready_[ready_count_++] = first + (i ^ order);
    }
  }

  /// Threads that have returned are no longer waited for.
  void retire() {
    threads_[current_].fiber = nullptr;
    Warp& warp = own_warp();
    warp.live &= ~own_bit();
    const int first = current_ - current_ % warp_lanes;
    for (unsigned rest = warp.waiting; rest != 0; rest &= (rest - 1) & warp.waiting) {
      try_exchange(threads_[first + std::countr_zero(rest)].mask);
    }
    if (--live_ > 0 && at_barrier_ == live_) open_barrier();
    idle_.push_back(running_);
  }

  void wait() {
    threads_[current_].fiber = running_;
    give_way();
  }

  void give_way() {
    Fiber* next = live_ == 0 ? &host_ : take_ready_thread();
    if (next != running_) std::exchange(running_, next)->switch_to(*next);
  }

  /// A new thread takes the fiber that was last given up, so kernels without barriers never switch.
  Fiber* take_ready_thread() {
    if (ready_count_ == 0) fault("deadlock: threads wait for others that wait elsewhere");
    current_ = ready_[--ready_count_];
    position.thread = threads_[current_].index;
    position.lane = current_ % warp_lanes;
    if (threads_[current_].fiber != nullptr) return threads_[current_].fiber;
    Fiber* fiber = idle_.back();
    idle_.pop_back();
    return fiber;
  }

  const std::function<void()>* body_ = nullptr;
  std::array<Thread, max_block_threads> threads_;
  std::array<Warp, max_block_threads / warp_lanes> warps_;
  std::array<int, max_block_threads> ready_{};
  int ready_count_ = 0;
  int count_ = 0;
  int live_ = 0;
  int current_ = 0;
  int at_barrier_ = 0;
  int barrier_line_ = 0;
  bool upwards_ = false;
  std::deque<Fiber> fibers_;
  std::vector<Fiber*> idle_;
  Fiber host_;
  Fiber* running_ = nullptr;
};

Scheduler scheduler;

void Scheduler::work() {
  for (;;) {
    (*scheduler.body_)();
    scheduler.retire();
    scheduler.give_way();
  }
}

}  // namespace

void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  const dim3 grid = position.grid_size = config.gridDim;
  position.block_size = config.blockDim;
  scheduler.prepare(config.blockDim, thread);
  std::vector<unsigned> blocks(std::size_t{grid.x} * grid.y * grid.z);
  std::iota(blocks.begin(), blocks.end(), 0);
  std::shuffle(blocks.begin(), blocks.end(), scheduler.random);
  // This is every kernel's static shared memory: too much to poison again for each block.
  // NOLINTNEXTLINE(clang-analyzer-security.PointerSub): the linker puts both around one section.
  fill_with_poison(static_shared_begin, &static_shared_end[0] - &static_shared_begin[0]);
  const std::size_t used = (config.dynamicSmemBytes + 3) / 4 * 4;
  constexpr std::size_t margin = sizeof(shared_arena) - max_shared_bytes;
  fill_with_poison(shared_arena + used, margin);
  for (const unsigned block : blocks) {
    position.block = {block % grid.x, block / grid.x % grid.y, block / (grid.x * grid.y)};
    fill_with_poison(shared_arena, used);
    scheduler.run_block();
  }
  if (!holds_poison(shared_arena + used, margin)) fault("a write beyond dynamic shared memory");
}

void block_barrier(int line) { scheduler.barrier(line); }

Exchanged warp_exchange(unsigned mask, std::uint64_t value, int source_lane) {
  return scheduler.exchange(mask, value, source_lane);
}

}  // namespace morphvq::emulation
