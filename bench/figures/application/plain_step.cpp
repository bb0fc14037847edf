// A plain MPI program that is written both ways, to hold `step` and `replay` against. Each step
// swaps six faces round a ring, works, and may end in an allreduce. It prints its seconds.
// Usage: plain-step MODE STEPS FACE_BYTES WORK_STEPS POLLS ALLREDUCE_BYTES [PERCENT]
// MODE is blocking, or the order of the nonblocking calls: recorded or receives-first. PERCENT of
// the work needs no face; the default is all. With "calibrate", it prints the WORK_STEPS of a
// microsecond.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

namespace {

constexpr std::size_t faces = 6;

void work(long steps) {
  std::uint64_t state = 1;
  for (long step = 0; step < steps; ++step) {
    state = state * 2862933555777941757U + 3;
    asm volatile("" : "+r"(state));
  }
}

double steps_in_microsecond() {
  std::array<double, 21> speeds{};
  for (double& speed : speeds) {
    const double start = MPI_Wtime();
    work(1'000'000);
    speed = 1 / (MPI_Wtime() - start);
  }
  std::ranges::sort(speeds);
  return speeds[speeds.size() / 2];
}

double time_steps(const std::vector<std::string>& words, int rank, int ranks) {
  const int bytes = std::stoi(words.at(3));
  const long all_work = std::stol(words.at(4));
  const int polls = std::stoi(words.at(5));
  const int reduced = std::stoi(words.at(6)) / 8;
  const long independent = all_work * (words.size() > 7 ? std::stol(words[7]) : 100) / 100;
  const auto size = static_cast<std::size_t>(bytes);
  std::vector<char> out(faces * size, 1);
  std::vector<char> in = out;
  std::vector<double> residual(static_cast<std::size_t>(reduced));
  std::array<MPI_Request, 2 * faces> requests{};
  const auto peer = [&](std::size_t face) {
    return (rank + (face % 2 == 0 ? 1 : ranks - 1)) % ranks;
  };
  const auto start_send = [&](std::size_t face) {
    MPI_Isend(&out[face * size], bytes, MPI_BYTE, peer(face), static_cast<int>(face),
              MPI_COMM_WORLD, &requests[faces + face]);
  };
  const bool receives_first = words[1] == "receives-first";
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int step = std::stoi(words.at(2)); step > 0; --step) {
    if (words[1] == "blocking") {
      for (std::size_t face = 0; face < faces; ++face) {
        const auto tag = static_cast<int>(face);
        MPI_Sendrecv(&out[face * size], bytes, MPI_BYTE, peer(face), tag, &in[face * size], bytes,
                     MPI_BYTE, peer(face ^ 1), tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      }
      work(all_work);
    } else {
      for (std::size_t face = 0; face < faces; ++face) {
        MPI_Irecv(&in[face * size], bytes, MPI_BYTE, peer(face ^ 1), static_cast<int>(face),
                  MPI_COMM_WORLD, &requests[face]);
        if (!receives_first) start_send(face);
      }
      for (std::size_t face = 0; face < faces && receives_first; ++face) start_send(face);
      for (int poll = 0, done = 0; poll <= polls; ++poll) {
        work(independent / (polls + 1));
        if (poll < polls) MPI_Testall(requests.size(), requests.data(), &done, MPI_STATUSES_IGNORE);
      }
      MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
      work(all_work - independent);
    }
    if (reduced > 0)
      MPI_Allreduce(MPI_IN_PLACE, residual.data(), reduced, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  return MPI_Wtime() - start;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const std::vector<std::string> words(argv, argv + argc);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const double own =
      words.at(1) == "calibrate" ? steps_in_microsecond() : time_steps(words, rank, ranks);
  double most = 0;
  MPI_Reduce(&own, &most, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  if (rank == 0) std::printf("%.6f\n", most);
  MPI_Finalize();
}
