#include <numeric>
#include <wirelap/error.hpp>
#include <wirelap/job/together.hpp>
#include <wirelap/mpi/transport.hpp>
#include <wirelap/results/facts.hpp>
#include <wirelap/transport/pages.hpp>

#include "components.hpp"
#include "device_support.hpp"
#include "job/host.hpp"
#include "window_room.hpp"

namespace wirelap::mpi {
namespace {

using detail::check;

class PlainMemory final : public Memory {
 public:
  PlainMemory(std::size_t bytes, PageSize size, MemoryKind kind, const bool& abandoned)
      : pages_(bytes, size, kind), abandoned_(abandoned) {
    buffer_ = {pages_.bytes().data(), pages_.bytes().size()};
  }
  PlainMemory(const PlainMemory&) = delete;
  PlainMemory& operator=(const PlainMemory&) = delete;
  ~PlainMemory() override {
    if (abandoned_) pages_.leak();
  }

 private:
  Pages pages_;
  const bool& abandoned_;
};

void require_one_component(const Needs& needs) {
  if (needs.buffers.origin == needs.buffers.target || needs.memory != RmaMemory::create) return;
  const std::string named = environment("OMPI_MCA_osc").value_or("");
  if (!named.empty() && named != "rdma" && named.find_first_of("^,") == std::string::npos) return;
  const std::string_view reason =
      reason_for(detail::loaded_library(), detail::Quirk::splits_over_mixed_windows);
  if (!reason.empty()) throw Unsupported(std::string(reason));
}

template <class Request>
void mark_ready([[maybe_unused]] Request request, [[maybe_unused]] int partitions) {
  if constexpr (detail::has_partitions<Request>) {
    for (int part = 0; part < partitions; ++part) check(MPI_Pready(part, request), "MPI_Pready");
  }
}

}  // namespace

static_assert(RmaTransport<Transport> && WaitsNatively<Transport>);

namespace hooks {

using namespace wirelap::detail;

template <class... Ops>
constexpr bool explained = (Explains<Transport, Ops> && ...);
template <class... Ops>
constexpr bool posted_fast =
    ((HasLeanRequest<Transport, Ops> && PostsWindows<Transport, Ops>) && ...);
template <class... Ops>
constexpr bool resolved_ahead = (ResolvesAhead<Transport, Ops> && ...) &&
                                posted_fast<decltype(Transport::resolve(std::declval<Ops>()))...>;

static_assert(SplitsNatively<Transport> && PostsWindows<Transport, op::Exchange>);
static_assert(explained<op::Put, op::Get, op::Atomic, op::PartitionedSend, op::NeighborAlltoall>);
static_assert(TakesDeviceMemory<Transport> && ChecksOnDevice<Transport, op::Allreduce>);
static_assert(posted_fast<op::Send, op::Receive, op::Bcast>);
static_assert(resolved_ahead<op::Put, op::Get, op::Atomic>);

}  // namespace hooks

Transport::Transport(Job& job, MPI_Comm communicator, Needs needs)
    : comm_(communicator),
      pulse_(job.pulse()),
      needs_(needs),
      job_(job),
      yielding_(pulse_.yields()) {
  if (comm_.rank() != job.rank() || comm_.size() != job.size()) {
    throw Error("the communicator's ranks are not the job's");
  }
  // MPI_Win_allocate gives host memory, and all ranks must make a window by the same call.
  if (needs.buffers.has_device() && needs.memory == RmaMemory::allocate)
    needs_.memory = RmaMemory::create;
}

Transport::Transport(const Transport& parent, int colour, int key)
    : comm_(parent.comm_.get(), colour, key),
      pulse_(parent.pulse_),
      needs_(parent.needs_),
      job_(parent.job_),
      yielding_(false) {}

std::unique_ptr<Transport> Transport::split(int colour, int key) {
  return std::unique_ptr<Transport>(new Transport(*this, colour, key));
}

const Limits& Transport::limits() {
  static const Limits limits{.message = INT_MAX, .waits_yield = detail::Yielding::is_possible()};
  return limits;
}

Fields Transport::describe() const {
  Fields fields{{facts::transport.name, selected_transport()}, {facts::one_sided.name, one_sided_}};
  // The higher levels turn on locks, which cost time.
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  if (level > MPI_THREAD_FUNNELED)
    facts::thread_level.set(fields, level == MPI_THREAD_MULTIPLE ? "multiple" : "serialized");
  if (needs_.buffers.has_device())
    facts::device_path.set(fields, device_path_of(this_mpi(), job_.placement()));
  return fields;
}

std::unique_ptr<Memory> Transport::allocate(std::size_t bytes, MemoryKind kind) {
  return std::make_unique<PlainMemory>(bytes, needs_.pages, kind, abandoned_);
}

std::unique_ptr<Region> Transport::expose(std::size_t bytes, MemoryKind kind) {
  const std::size_t mapped = bytes_to_map(job_, bytes, needs_.memory);
  require_within_ulimits(job_, mapped, needs_.memory);
  std::unique_ptr<Pages> on_device;
  if (needs_.buffers.has_device()) {
    together(job_, [&] {
      require_one_component(needs_);
      if (kind != MemoryKind::host)
        on_device = std::make_unique<Pages>(bytes, PageSize::normal, kind);
    });
  }
  std::unique_ptr<detail::RmaWindow> window;
  try {
    window = std::make_unique<detail::RmaWindow>(comm_.get(), bytes, needs_, abandoned_,
                                                 std::move(on_device));
  } catch (const Error& error) {
    if (needs_.buffers.has_device())
      throw Error(std::string("this MPI made no window on device memory: ") + error.what());
    // /dev/shm is checked only after a failure, since a site may keep MPI's files elsewhere.
    if (needs_.memory == RmaMemory::allocate) require_shared_memory(mapped);
    throw;
  }
  one_sided_ = one_sided_component(window->get(), window->buffer().data);
  return window;
}

template <class Op>
void Transport::require_support(const Op& op, int peer) const {
  int world_size = 0;
  check(MPI_Comm_size(MPI_COMM_WORLD, &world_size), "MPI_Comm_size");
  const std::string_view reason = detail::why_unsupported(
      op, {.library = detail::loaded_library(),
           .one_sided_component = one_sided_,
           .memory = needs_.memory,
           .peer_on_this_host =
               peer >= 0 && peer < comm_.size() && job_.placement().on_one_host(comm_.rank(), peer),
           .job_is_comm_world = world_size == comm_.size(),
           .had_persistent_collective = had_persistent_collective});
  if (!reason.empty()) throw Unsupported(std::string(reason));
}

void Transport::note_completion(Completion completion, Fields& resolved) const {
  if (!is_flush(needs_.sync)) return;  // The end of the epoch completes the operation.
  const bool remote = completion == Completion::remote && needs_.sync == RmaSync::flush;
  facts::completion.set(resolved, remote ? "flush" : "local");
}

void Transport::explain(const op::Put& op, Fields& resolved) const {
  note_completion(op.completion, resolved);
  require_support(op, op.peer);
}

void Transport::explain(const op::Get& op, Fields& /*resolved*/) const {
  require_support(op, op.peer);
}

void Transport::explain(const op::Atomic& op, Fields& resolved) const {
  note_completion(op.completion, resolved);
  require_support(op, op.peer);
}

void Transport::explain(const op::PartitionedSend& op, Fields& /*resolved*/) const {
  require_support(op, op.message.peer);
}

void Transport::note_topology(const Torus& grid, Fields& resolved) {
  const std::span<const int> extents = grid.extents();
  // A grid of another size belongs to a team, whose own communicator makes the topology.
  if (std::reduce(extents.begin(), extents.end(), 1, std::multiplies{}) != comm_.size()) return;
  comm_.on(grid);
  facts::topology_time.set(resolved, seconds(comm_.time_for_graph()));
}

bool Transport::progress() {
  // Nothing is ever sent from a rank to itself with this tag, so the probe cannot return early.
  int found = 0;
  check(MPI_Iprobe(comm_.rank(), max_tag, comm_.get(), &found, MPI_STATUS_IGNORE), "MPI_Iprobe");
  return false;
}

void Transport::post_in_epoch(const op::Epoch& op, detail::PendingSync& pending) {
  detail::RmaWindow& window = detail::RmaWindow::of(op.region);
  if (pending.window != &window || pending.peer != op.peer) {
    pending.run();
    pending = {&window, op.peer, window.open(op)};
  }
  const auto start = []<class Op>([[maybe_unused]] const Op& access) {
    if constexpr (detail::RmaPrimitive<Op>) resolve(access).start();
  };
  std::visit(start, op.access);
}

std::span<MPI_Request> Transport::start(const op::Start& op) {
  auto& persistent = static_cast<detail::PersistentRequests&>(*op.prepared);
  // One by one, since MPI_Startall may start them in any order.
  for (MPI_Request& request : persistent.requests) check(MPI_Start(&request), "MPI_Start");
  mark_ready(persistent.requests.front(), persistent.partitions_to_send);
  return persistent.requests;
}

void Transport::check_each(int code, const char* call, std::size_t count) const {
  if (code == MPI_SUCCESS) return;
  int kind = MPI_ERR_UNKNOWN;
  MPI_Error_class(code, &kind);
  for (const MPI_Status& status :
       std::span(statuses_).first(kind == MPI_ERR_IN_STATUS ? count : 0)) {
    if (status.MPI_ERROR != MPI_ERR_PENDING) check(status.MPI_ERROR, call);
  }
  detail::fail(code, call);
}

// A long window is tested in chunks, so that a poll costs the same however long it is.
bool Transport::test_many(Batch& record) {
  // MPI_Testall can fail on persistent collectives, as in MPICH 4.0, so those go one by one.
  for (; record.persistent && record.done < record.count; ++record.done) {
    if (!test_one(record.requests[record.done])) return false;
    pulse_.beat();
  }
  while (record.done < record.count) {
    const std::size_t count = std::min(statuses_.size(), record.count - record.done);
    int done = 0;
    check_each(MPI_Testall(static_cast<int>(count), &record.requests[record.done], &done,
                           statuses_.data()),
               "MPI_Testall", count);
    if (done != 0) {
      record.done += count;
      record.failed_tests = 0;
    } else if (++record.failed_tests > 1000 && test_one(record.requests[record.done])) {
      // MPI_Testall is all or nothing, and on a slow link the watchdog must see each completion.
      ++record.done;
    } else {
      return false;
    }
    pulse_.beat();
  }
  return true;
}

void Transport::wait_for(std::span<MPI_Request> requests) {
  if (requests.size() == 1) {
    check(MPI_Wait(requests.data(), MPI_STATUS_IGNORE), "MPI_Wait");
    return;
  }
  while (!requests.empty()) {
    const std::size_t count = std::min(statuses_.size(), requests.size());
    check_each(MPI_Waitall(static_cast<int>(count), requests.data(), statuses_.data()),
               "MPI_Waitall", count);
    requests = requests.subspan(count);
    pulse_.beat();
  }
}

}  // namespace wirelap::mpi
