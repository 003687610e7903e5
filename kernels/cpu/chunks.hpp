#pragma once
#include <array>
#include <cstddef>
#include <functional>
#include <span>

namespace morphvq::kernels::cpu {

/// Items [0, count) in runs that threads share. The runs depend on the work alone, never on the
/// number of threads, so sums over them always round alike.
struct Chunks {
  /// `worth` is the whole work over the least that repays waking a thread.
  Chunks(int item_count, double worth);
  [[nodiscard]] int first(int chunk) const {
    return static_cast<int>(static_cast<std::ptrdiff_t>(items) * chunk / count);
  }

  int items;
  int count;
};

using Totals = std::array<std::span<float>, 2>;

namespace detail {
void sum_over_chunks(const Chunks& chunks, const Totals& totals,
                     const std::function<void(int, int, const Totals&)>& body);
void for_each_chunk(const Chunks& chunks, const std::function<void(int, int)>& body);
}  // namespace detail

/// Calls body(first, end) for each run. std::cref keeps std::function off the heap.
void for_each_chunk(const Chunks& chunks, const auto& body) {
  detail::for_each_chunk(chunks, std::cref(body));
}

/// Calls body(first, end, sums) for each run. What it adds to `sums` reaches `totals` in run order.
void sum_over_chunks(const Chunks& chunks, const Totals& totals, const auto& body) {
  detail::sum_over_chunks(chunks, totals, std::cref(body));
}

/// Uninitialised floats on a cache line, which this thread may use until it next asks for the same
/// slot. A kernel's own are `shared` (its threads read them) and `local` (inside a run).
enum class Scratch { shared, local, sums };
[[nodiscard]] float* scratch(Scratch slot, std::size_t size);

}  // namespace morphvq::kernels::cpu
