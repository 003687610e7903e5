#include "kernels/cpu/chunks.hpp"

#include <omp.h>

#include <algorithm>

#include "kernels/buffer.hpp"
#include "kernels/cpu/cpu_device.hpp"

namespace morphvq::kernels::cpu {
namespace {

constexpr double max_chunks = 64;

bool stays_on_thread(const Chunks& chunks) {
  return chunks.count == 1 || omp_in_parallel() != 0 || omp_get_max_threads() == 1;
}

/// The first run adds straight to the totals, since every other run waits for it.
Totals sums_of_chunk(int chunk, const Totals& totals) {
  if (chunk == 0) return totals;
  const std::size_t size = totals[0].size() + totals[1].size();
  const std::span<float> sums(scratch(Scratch::sums, size), size);
  std::ranges::fill(sums, 0.0F);
  return {sums.first(totals[0].size()), sums.last(totals[1].size())};
}

void add_to_totals(int chunk, const Totals& sums, const Totals& totals) {
  if (chunk == 0) return;
  for (std::size_t i = 0; i < totals.size(); ++i) {
    std::ranges::transform(totals[i], sums[i], totals[i].begin(), std::plus{});
  }
}

}  // namespace

Chunks::Chunks(int item_count, double worth)
    : items(item_count),
      count(std::max(1, std::min(item_count, static_cast<int>(std::min(worth, max_chunks))))) {}

void detail::for_each_chunk(const Chunks& chunks, const std::function<void(int, int)>& body) {
  if (stays_on_thread(chunks)) {
    for (int c = 0; c < chunks.count; ++c) body(chunks.first(c), chunks.first(c + 1));
    return;
  }
#pragma omp parallel for schedule(dynamic)
  for (int c = 0; c < chunks.count; ++c) body(chunks.first(c), chunks.first(c + 1));
}

void detail::sum_over_chunks(const Chunks& chunks, const Totals& totals,
                             const std::function<void(int, int, const Totals&)>& body) {
  const auto run = [&](int c) {
    const Totals sums = sums_of_chunk(c, totals);
    body(chunks.first(c), chunks.first(c + 1), sums);
    return sums;
  };
  if (stays_on_thread(chunks)) {
    for (int c = 0; c < chunks.count; ++c) add_to_totals(c, run(c), totals);
    return;
  }
#pragma omp parallel for schedule(dynamic) ordered
  for (int c = 0; c < chunks.count; ++c) {
    const Totals sums = run(c);
#pragma omp ordered
    add_to_totals(c, sums, totals);
  }
}

float* scratch(Scratch slot, std::size_t size) {
  thread_local std::array<Buffer<float>, 3> buffers;
  Buffer<float>& buffer = buffers[static_cast<int>(slot)];
  if (buffer.size() < size) buffer = Buffer<float>(cpu_device(), size);
  return buffer.data();
}

}  // namespace morphvq::kernels::cpu
