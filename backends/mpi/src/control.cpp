#include "control.hpp"

#include <array>
#include <cstdint>
#include <cstdlib>
#include <wirelap/mpi/handles.hpp>

#include "job/host.hpp"

namespace wirelap::mpi {
namespace {

using detail::check;
using detail::to_count;

/// Initialises MPI unless the program has, and tells whether it did.
bool initialize() {
  int initialized = 0;
  MPI_Initialized(&initialized);
  if (initialized != 0) return false;
  if (environment("OMPI_COMM_WORLD_SIZE") == environment("OMPI_COMM_WORLD_LOCAL_SIZE") &&
      !environment("PMI_SIZE") && !environment("SLURM_STEP_ID")) {
    prefer_loopback();
  }
  // The watchdog's thread never calls MPI. Open MPI takes any level above the lowest as a reason to
  // lock, which would put a cost into every figure that a plain MPI_Init program does not pay.
#if defined(OPEN_MPI)
  constexpr int level = MPI_THREAD_SINGLE;
#else
  constexpr int level = MPI_THREAD_FUNNELED;
#endif
  int provided = 0;
  check(MPI_Init_thread(nullptr, nullptr, level, &provided), "MPI_Init_thread");
  return true;
}

/// Every operation is nonblocking, so that a wait can keep other transports progressing.
class MpiControl final : public Control {
 public:
  explicit MpiControl(MPI_Comm communicator) : owns_mpi_(initialize()), comm_(communicator) {}

  [[nodiscard]] int rank() const override { return comm_.rank(); }
  [[nodiscard]] int size() const override { return comm_.size(); }

  void broadcast(std::string& bytes) override {
    std::uint64_t length = bytes.size();
    await(MPI_Ibcast(&length, 1, MPI_UINT64_T, 0, comm_.get(), &request_), "MPI_Ibcast");
    bytes.resize(length);
    await(MPI_Ibcast(bytes.data(), to_count(length), MPI_BYTE, 0, comm_.get(), &request_),
          "MPI_Ibcast");
  }

  std::vector<std::string> gather(const std::string& bytes) override {
    const int length = to_count(bytes.size());
    std::vector<int> lengths(rank() == 0 ? static_cast<std::size_t>(size()) : 0);
    await(MPI_Igather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, comm_.get(), &request_),
          "MPI_Igather");
    std::vector<int> starts;
    std::string all;
    for (const int own : lengths) {
      starts.push_back(to_count(all.size()));
      all.append(static_cast<std::size_t>(own), '\0');
    }
    await(MPI_Igatherv(bytes.data(), length, MPI_BYTE, all.data(), lengths.data(), starts.data(),
                       MPI_BYTE, 0, comm_.get(), &request_),
          "MPI_Igatherv");
    std::vector<std::string> parts;
    for (std::size_t from = 0; from < lengths.size(); ++from) {
      parts.emplace_back(all.data() + starts[from], static_cast<std::size_t>(lengths[from]));
    }
    return parts;
  }

  void reduce(std::span<double> values, Reduction how) override {
    await(MPI_Iallreduce(MPI_IN_PLACE, values.data(), to_count(values.size()), MPI_DOUBLE,
                         how == Reduction::max ? MPI_MAX : MPI_SUM, comm_.get(), &request_),
          "MPI_Iallreduce");
  }

  // A note of progress is an empty message to rank 0, which passes it on to everyone.

  void announce_progress() override {
    take_notes();
    if (rank() != 0) send_note(0);
    for (int other = 1; rank() == 0 && other < size(); ++other) send_note(other);
    ++announced_;
  }

  bool heard_progress() override {
    const bool heard = take_notes();
    if (heard && rank() == 0) announce_progress();
    return heard;
  }

  void close() override {
    const auto own = static_cast<double>(announced_);
    std::array<double, 2> notes{rank() == 0 ? 0 : own, rank() == 0 ? own : 0};
    reduce(notes, Reduction::sum);
    while (static_cast<double>(received_) < notes[rank() == 0 ? 0 : 1]) take_notes();
    comm_.free();
    if (owns_mpi_) MPI_Finalize();
  }

 private:
  void await(int code, const char* call) {
    check(code, call);
    for (int done = 0; check(MPI_Test(&request_, &done, MPI_STATUS_IGNORE), call), done == 0;) idle();
  }

  void send_note(int to) {
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Isend(nullptr, 0, MPI_BYTE, to, 0, comm_.get(), &request), "MPI_Isend");
    check(MPI_Request_free(&request), "MPI_Request_free");
  }

  bool take_notes() {
    const std::uint64_t before = received_;
    // A probe may fetch a note from the network without reporting it, so it takes two to be sure.
    for (int misses = 0; misses < 2;) {
      int found = 0;
      MPI_Message note = MPI_MESSAGE_NULL;
      check(MPI_Improbe(MPI_ANY_SOURCE, 0, comm_.get(), &found, &note, MPI_STATUS_IGNORE),
            "MPI_Improbe");
      if (found != 0) check(MPI_Mrecv(nullptr, 0, MPI_BYTE, &note, MPI_STATUS_IGNORE), "MPI_Mrecv");
      received_ += found != 0 ? 1 : 0;
      misses = found != 0 ? 0 : misses + 1;
    }
    return received_ > before;
  }

  bool owns_mpi_;
  detail::Communicator comm_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  std::uint64_t announced_ = 0;
  std::uint64_t received_ = 0;
};

}  // namespace

void prefer_loopback() {
  for (const std::string prefix : {"OMPI_MCA_btl_tcp_if_", "OMPI_MCA_oob_tcp_if_"}) {
    if (!environment((prefix + "exclude").c_str())) ::setenv((prefix + "include").c_str(), "lo", 0);
  }
}

std::unique_ptr<Control> join_job(MPI_Comm communicator) {
  return std::make_unique<MpiControl>(communicator);
}

}  // namespace wirelap::mpi
