#include "morphvq/parallel/communicator.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <limits>
#include <numeric>
#include <optional>

#include "morphvq/parallel/traffic.hpp"
#include "rendezvous.hpp"

namespace morphvq {
namespace {

/// MPI counts are ints, so longer messages travel in pieces.
constexpr std::size_t max_piece = std::size_t{1} << 30U;

Traffic traffic;
std::clock_t work_start = 0;  // The processor time at the end of the last collective.

double clock_seconds(std::clock_t ticks) { return static_cast<double>(ticks) / CLOCKS_PER_SEC; }

/// Opens every collective: waits for the other ranks, and counts the traffic until its scope ends.
class Collective {
 public:
  explicit Collective(std::size_t bytes_sent) {
    const double arrival = MPI_Wtime();
    traffic.critical_cpu_seconds += clock_seconds(meet_other_ranks(std::clock() - work_start));
    start_ = MPI_Wtime();
    traffic.waiting_seconds += start_ - arrival;
    traffic.bytes_sent += static_cast<double>(bytes_sent);
    ++traffic.collectives;
  }
  ~Collective() {
    traffic.transfer_seconds += MPI_Wtime() - start_;
    work_start = std::clock();
  }
  Collective(const Collective&) = delete;
  Collective& operator=(const Collective&) = delete;

 private:
  double start_ = 0;
};

void count_received(std::size_t bytes) { traffic.bytes_received += static_cast<double>(bytes); }

template <class T>
void allreduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) {
  const Collective collective(values.size_bytes());
  count_received(values.size_bytes());
  for (std::size_t first = 0; first < values.size(); first += max_piece) {
    const auto count = static_cast<int>(std::min(max_piece, values.size() - first));
    MPI_Allreduce(MPI_IN_PLACE, values.data() + first, count, type, operation, MPI_COMM_WORLD);
  }
}

/// Starts MPI_Isend or MPI_Irecv for each piece of the message.
void post(auto start, Bytes& message, int peer, std::vector<MPI_Request>& requests) {
  for (std::size_t first = 0; first < message.size(); first += max_piece) {
    const auto count = static_cast<int>(std::min(max_piece, message.size() - first));
    start(message.data() + first, count, MPI_BYTE, peer, 0, MPI_COMM_WORLD,
          &requests.emplace_back());
  }
}

/// MPI_Comm_size or MPI_Comm_rank among the ranks of this node.
int ask_node(auto query) {
  const Collective collective(0);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int answer = 0;
  query(node, &answer);
  MPI_Comm_free(&node);
  return answer;
}

}  // namespace

Traffic traffic_so_far() {
  Traffic now = traffic;
  now.critical_cpu_seconds += clock_seconds(std::clock() - work_start);
  return now;
}

MpiSession::MpiSession() {
  // Without mpirun, OpenMPI would start a daemon that only spawned processes need.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  // A rank alone has no use for the search for networks and devices, most of its time to start.
  const std::array launchers{"PMIX_RANK", "PMI_RANK", "SLURM_STEP_ID", "OMPI_COMM_WORLD_SIZE"};
  if (std::none_of(launchers.begin(), launchers.end(), std::getenv)) {
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("HWLOC_COMPONENTS", "-opencl,-gl,-pci,-linuxio,-x86", 0);
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  listen_for_failures();
}

MpiSession::~MpiSession() { MPI_Finalize(); }

Communicator Communicator::world() {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return {rank, size};
}

void Communicator::sum(std::span<float> values) const {
  if (size_ > 1) allreduce(values, MPI_FLOAT, MPI_SUM);
}

void Communicator::sum(std::span<double> values) const {
  if (size_ > 1) allreduce(values, MPI_DOUBLE, MPI_SUM);
}

double Communicator::sum(double value) const {
  sum(std::span(&value, 1));
  return value;
}

void Communicator::max(std::span<double> values) const {
  if (size_ > 1) allreduce(values, MPI_DOUBLE, MPI_MAX);
}

double Communicator::max(double value) const {
  max(std::span(&value, 1));
  return value;
}

void Communicator::barrier() const {
  if (size_ > 1) const Collective meeting(0);
}

std::vector<Bytes> Communicator::exchange(std::vector<Bytes> outgoing) const {
  if (size_ == 1) return outgoing;
  std::vector<std::uint64_t> sizes;
  sizes.reserve(size_);
  for (const Bytes& message : outgoing) sizes.push_back(message.size());
  const Collective collective(std::reduce(sizes.begin(), sizes.end()) - sizes[rank_]);
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
  count_received(std::reduce(sizes.begin(), sizes.end()) - sizes[rank_]);
  std::vector<Bytes> incoming(size_);
  std::vector<MPI_Request> requests;
  for (int peer = 0; peer < size_; ++peer) {
    incoming[peer].resize(sizes[peer]);
    post(MPI_Irecv, incoming[peer], peer, requests);
    post(MPI_Isend, outgoing[peer], peer, requests);
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  return incoming;
}

std::vector<Bytes> Communicator::gather_bytes(const Bytes& mine) const {
  if (size_ == 1) return {mine};
  std::optional<Collective> collective(mine.size());
  const std::uint64_t my_size = mine.size();
  std::vector<std::uint64_t> sizes(size_);
  MPI_Allgather(&my_size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
  if (std::reduce(sizes.begin(), sizes.end()) > std::numeric_limits<int>::max()) {
    collective.reset();
    return exchange(std::vector(size_, mine));  // Too much for the offsets of MPI_Allgatherv.
  }
  const std::vector<int> counts(sizes.begin(), sizes.end());
  std::vector<int> starts(size_ + 1, 0);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  Bytes all(starts.back());
  count_received(all.size() - mine.size());
  MPI_Allgatherv(mine.data(), counts[rank_], MPI_BYTE, all.data(), counts.data(), starts.data(),
                 MPI_BYTE, MPI_COMM_WORLD);
  std::vector<Bytes> by_rank(size_);
  for (int rank = 0; rank < size_; ++rank) {
    by_rank[rank].assign(all.begin() + starts[rank], all.begin() + starts[rank + 1]);
  }
  return by_rank;
}

void Communicator::broadcast_bytes(Bytes& bytes, int from) const {
  if (size_ == 1) return;
  const Collective collective(bytes.size());
  std::uint64_t size = bytes.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, from, MPI_COMM_WORLD);
  count_received(size - bytes.size());
  bytes.resize(size);
  for (std::size_t first = 0; first < size; first += max_piece) {
    const auto count = static_cast<int>(std::min(max_piece, bytes.size() - first));
    MPI_Bcast(bytes.data() + first, count, MPI_BYTE, from, MPI_COMM_WORLD);
  }
}

int Communicator::ranks_on_node() const { return size_ == 1 ? 1 : ask_node(MPI_Comm_size); }

int Communicator::rank_on_node() const { return size_ == 1 ? 0 : ask_node(MPI_Comm_rank); }

void Communicator::abort(int status) const {
  if (size_ > 1) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace morphvq
