// A block owns a few points of one cloud, and sweeps the other through shared memory in tiles. One
// sweep finds the queries' two softmax denominators. A second, from both sides at once, redoes the
// scores and turns them into the loss and each side's gradient.
#include "kernels/cuda/sums.cuh"

namespace morphvq::kernels::cuda {
namespace {

constexpr int owned_points = 16;
/// Neighbouring threads that share an owned point, each meeting a few points of a tile.
constexpr int point_threads = block_threads / owned_points;
constexpr int thread_meetings = 4;
constexpr int swept_points = point_threads * thread_meetings;
constexpr int slope_stride = swept_points + point_threads;

/// The denominator of a softmax: sum = Σ exp(sharpness (score − top)). The sharpness can be huge,
/// so it multiplies only differences, of scores that every sweep rounds alike.
struct Denominator {
  float top = -1e30F;
  float sum = 0;

  __device__ void add(Denominator more, float sharpness) {
    const float lower = expf(-fabsf(more.top - top) * sharpness);
    sum = more.top > top ? sum * lower + more.sum : sum + more.sum * lower;
    top = fmaxf(top, more.top);
  }
  __device__ void add_across_point_threads(float sharpness) {
#pragma unroll
    for (int distance = point_threads / 2; distance > 0; distance /= 2) {
      add({__shfl_xor_sync(every_lane, top, distance), __shfl_xor_sync(every_lane, sum, distance)},
          sharpness);
    }
  }
};

/// A query's softmaxes: the log of a share is sharpness (score − top) − log_sum.
struct alignas(16) Softmaxes {
  float top_cosine;
  float log_odds_sum;
  float top_nearness;
  float log_target_sum;
};

struct Lesson {
  TaughtCloud queries;
  TaughtCloud keys;
  int channels;
  float inverse_temperature;
  float falloff;  ///< 1 / 2σ²
  float weight;   ///< Of one query.
  Softmaxes* softmaxes;
};

/// A block's shared memory and a thread's place in it. A staged point is its descriptor, then its
/// position; points past the end of a cloud are zeros.
struct Sweep {
  /// Odd, so that the points of a tile fall in different banks.
  __host__ __device__ static int stride_for(int channels) { return (channels + 3) | 1; }
  static std::size_t bytes(int channels) {
    return sizeof(float) *
           ((2 * owned_points + swept_points) * stride_for(channels) + owned_points * slope_stride);
  }

  __device__ Sweep(const TaughtCloud& own_cloud, int block, int channel_count)
      : channels(channel_count), stride(stride_for(channel_count)) {
    const int row = static_cast<int>(threadIdx.x / point_threads);
    point = block * owned_points + row;
    tile = dynamic_shared<float>();
    own = tile + (swept_points + row) * stride;
    sums = own + owned_points * stride;
    slopes = tile + (swept_points + 2 * owned_points) * stride + std::ptrdiff_t{row} * slope_stride;
    stage(own_cloud, point, own);
  }

  /// The threads of a point call.
  __device__ void stage(const TaughtCloud& cloud, std::ptrdiff_t index, float* to) const {
    const bool exists = index < cloud.points;
    for (int c = lane; c < channels; c += point_threads) {
      to[c] = exists ? cloud.descriptors[index * channels + c] : 0;
    }
    if (lane < 3) to[channels + lane] = exists ? cloud.latent[index * 3 + lane] : 0;
  }

  /// The whole block calls. It stages a tile, and calls meet(place in the tile, u_i · u_j,
  /// −|p_i − p_j|²) for this thread's points of it.
  template <class Meet>
  __device__ __forceinline__ void meet_tile(const TaughtCloud& cloud, int first,
                                            const Meet& meet) const {
    __syncthreads();
#pragma unroll
    for (int j = 0; j < swept_points; j += owned_points) {
      const int row = j + static_cast<int>(threadIdx.x / point_threads);
      stage(cloud, first + row, tile + row * stride);
    }
    __syncthreads();
    float cosines[thread_meetings] = {};
#pragma unroll 4
    for (int c = 0; c < channels; ++c) {
#pragma unroll
      for (int k = 0; k < thread_meetings; ++k) {
        cosines[k] = fmaf(own[c], tile[(lane + k * point_threads) * stride + c], cosines[k]);
      }
    }
#pragma unroll
    for (int k = 0; k < thread_meetings; ++k) {
      const int j = lane + k * point_threads;
      float square = 0;
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        const float gap = own[channels + axis] - tile[j * stride + channels + axis];
        square = fmaf(gap, gap, square);
      }
      if (first + j < cloud.points) meet(j, cosines[k], -square);
    }
  }

  /// sums += slopes · the first `count` descriptors of the tile.
  __device__ void add_slopes(int count) const {
    for (int c = lane; c < channels; c += point_threads) {
      float sum = 0;
#pragma unroll 8
      for (int j = 0; j < count; ++j) sum += slopes[j] * tile[j * stride + c];
      sums[c] += sum;
    }
  }

  int channels;
  std::ptrdiff_t stride;
  int lane = static_cast<int>(threadIdx.x % point_threads);
  int point;
  float* tile;    ///< (swept_points, stride)
  float* own;     ///< The owned point, staged.
  float* sums;    ///< (channels): its gradient so far.
  float* slopes;  ///< (swept_points): the gradient for its logits.
};

__global__ void teacher_softmaxes_kernel(Lesson lesson) {
  const Sweep sweep(lesson.queries, static_cast<int>(blockIdx.x), lesson.channels);
  Denominator odds;
  Denominator target;
  for (int first = 0; first < lesson.keys.points; first += swept_points) {
    sweep.meet_tile(lesson.keys, first, [&](int /*place*/, float cosine, float nearness) {
      odds.add({cosine, 1}, lesson.inverse_temperature);
      target.add({nearness, 1}, lesson.falloff);
    });
  }
  odds.add_across_point_threads(lesson.inverse_temperature);
  target.add_across_point_threads(lesson.falloff);
  if (sweep.lane == 0 && sweep.point < lesson.queries.points) {
    lesson.softmaxes[sweep.point] = {odds.top, logf(odds.sum), target.top, logf(target.sum)};
  }
}

/// The first `query_blocks` blocks own queries and put the loss; the rest own keys.
__global__ void teacher_gradients_kernel(Lesson lesson, int query_blocks, Parts loss) {
  const int block = static_cast<int>(blockIdx.x);
  const bool owns_queries = block < query_blocks;
  const TaughtCloud own = owns_queries ? lesson.queries : lesson.keys;
  const TaughtCloud other = owns_queries ? lesson.keys : lesson.queries;
  const Sweep sweep(own, owns_queries ? block : block - query_blocks, lesson.channels);
  const bool exists = sweep.point < own.points;
  for (int c = sweep.lane; c < lesson.channels; c += point_threads) sweep.sums[c] = 0;
  float entropy = 0;
  for (int first = 0; first < other.points; first += swept_points) {
    sweep.meet_tile(other, first, [&](int place, float cosine, float nearness) {
      if (!exists) return;
      const Softmaxes query = lesson.softmaxes[owns_queries ? sweep.point : first + place];
      const float log_share =
          (cosine - query.top_cosine) * lesson.inverse_temperature - query.log_odds_sum;
      const float wanted =
          expf((nearness - query.top_nearness) * lesson.falloff - query.log_target_sum);
      entropy -= wanted * log_share;
      sweep.slopes[place] = expf(log_share) - wanted;
    });
    __syncwarp();
    if (exists) sweep.add_slopes(min(swept_points, other.points - first));
  }
  const float slope = lesson.weight * lesson.inverse_temperature;
  for (int c = sweep.lane; exists && c < lesson.channels; c += point_threads) {
    own.d_descriptors[std::ptrdiff_t{sweep.point} * lesson.channels + c] += slope * sweep.sums[c];
  }
  if (owns_queries) loss.put_block_sum(lesson.weight * entropy);
}

}  // namespace

void CudaNetwork::teacher_loss(const TeacherLoss& loss, const LossTerm& term) {
  Buffer<Softmaxes> softmaxes(device(), loss.queries.points);
  const Lesson lesson{loss.queries,
                      loss.keys,
                      loss.channels,
                      1 / loss.temperature,
                      0.5F / (loss.sigma * loss.sigma),
                      term.weight / static_cast<float>(loss.queries.points),
                      softmaxes.data()};
  const int query_blocks = groups_of(owned_points, loss.queries.points);
  const int key_blocks = groups_of(owned_points, loss.keys.points);
  const std::size_t bytes = Sweep::bytes(loss.channels);
  launch(teacher_softmaxes_kernel, dim3(query_blocks), dim3(block_threads), bytes, lesson);
  sum_in_parts(query_blocks, 1, term.sum, [&](Parts parts) {
    launch(teacher_gradients_kernel, dim3(query_blocks + key_blocks), dim3(block_threads), bytes,
           lesson, query_blocks, parts);
  });
}

}  // namespace morphvq::kernels::cuda
