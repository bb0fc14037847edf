// An MPI program for the recorder's tests. Its first argument names what it does, and it prints a
// checksum of all that rank 0 has received.

#include <mpi.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif

namespace {

using Ints = std::vector<int>;

int rank = 0;
int ranks = 0;
int next = 0;
int previous = 0;
long argument = 0;
Ints out(1 << 18);
Ints in(1 << 18);
unsigned long checksum = 0;
MPI_Comm world{};

void note() {
  for (std::size_t index = 0; index < 2000; ++index)
    checksum = checksum * 31 + static_cast<unsigned>(in[index]);
}

void work(std::chrono::microseconds time) {
  for (const auto end = std::chrono::steady_clock::now() + time;
       std::chrono::steady_clock::now() < end;) {
  }
}

/// Each way to send goes round the ring once, and each way to complete is used.
void messages() {
  std::array<MPI_Request, 2> requests{};
  MPI_Status status;
  int done = 0;
  int index = 0;
  std::array<int, 2> indices{};
  const auto receive = [&] {
    MPI_Irecv(in.data(), 5000, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &requests[0]);
  };
  const auto next_round = [&] {
    note();
    MPI_Barrier(world);
  };
  std::vector<char> attached(1 << 16);
  MPI_Buffer_attach(attached.data(), static_cast<int>(attached.size()));
  int count = 1;
  for (const auto send : {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend}) {
    receive();
    MPI_Barrier(world);
    ++count;
    send(out.data(), count, MPI_INT, next, count, world);
    MPI_Wait(requests.data(), &status);
    checksum += static_cast<unsigned>(status.MPI_TAG + status.MPI_SOURCE);
    next_round();
  }
  const std::vector<std::function<void()>> completions{
      [&] { MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE); },
      [&] {
        while (MPI_Waitany(2, requests.data(), &index, MPI_STATUS_IGNORE), index != MPI_UNDEFINED) {
        }
      },
      [&] {
        while (MPI_Waitsome(2, requests.data(), &done, indices.data(), MPI_STATUSES_IGNORE),
               done != MPI_UNDEFINED) {
        }
      },
      [&] {
        while (MPI_Testall(2, requests.data(), &done, MPI_STATUSES_IGNORE), done == 0) {
        }
      },
      [&] {
        while (MPI_Testany(2, requests.data(), &index, &done, MPI_STATUS_IGNORE),
               done == 0 || index != MPI_UNDEFINED) {
        }
      },
      [&] {
        while (MPI_Testsome(2, requests.data(), &done, indices.data(), MPI_STATUSES_IGNORE),
               done != MPI_UNDEFINED) {
        }
      },
      [&] {
        MPI_Request_free(&requests[1]);
        while (MPI_Test(requests.data(), &done, MPI_STATUS_IGNORE), done == 0) {
        }
      }};
  const std::array starts{MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend};
  for (const auto& complete : completions) {
    receive();
    MPI_Barrier(world);
    ++count;
    starts.at(static_cast<std::size_t>(count) % starts.size())(out.data(), 100 * count, MPI_INT,
                                                               next, count, world, &requests[1]);
    complete();
    next_round();
  }

  // 3 times 5 blocks of 2 numbers, with gaps between them.
  MPI_Datatype strided{};
  MPI_Type_vector(5, 2, 7, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  MPI_Sendrecv(out.data(), 3, strided, next, 1, in.data(), 9, strided, previous, 1, world,
               MPI_STATUS_IGNORE);
  MPI_Type_free(&strided);
  MPI_Sendrecv_replace(in.data(), 20'000, MPI_INT, previous, 2, next, 2, world, &status);
  MPI_Sendrecv(out.data(), 9, MPI_INT, MPI_PROC_NULL, 1, in.data(), 9, MPI_INT, MPI_PROC_NULL, 1,
               world, &status);
  next_round();

  MPI_Message message{};
  for (int way = 0; way < 3; ++way) {
    MPI_Isend(out.data(), 11 + way, MPI_INT, next, 4, world, &requests[1]);
    if (way == 0) {
      MPI_Probe(previous, 4, world, &status);
      MPI_Recv(in.data(), 99, MPI_INT, previous, 4, world, MPI_STATUS_IGNORE);
    } else if (way == 1) {
      MPI_Mprobe(previous, 4, world, &message, MPI_STATUS_IGNORE);
      MPI_Mrecv(in.data(), 99, MPI_INT, &message, MPI_STATUS_IGNORE);
    } else {
      while (MPI_Improbe(previous, 4, world, &done, &message, MPI_STATUS_IGNORE), done == 0) {
      }
      MPI_Imrecv(in.data(), 99, MPI_INT, &message, &requests[0]);
    }
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    next_round();
  }
  receive();
  MPI_Cancel(requests.data());
  MPI_Wait(requests.data(), MPI_STATUS_IGNORE);
  next_round();
  void* detached = nullptr;
  MPI_Buffer_detach(static_cast<void*>(&detached), &count);
}

void persistent_messages() {
  std::array<MPI_Request, 2> requests{};
  MPI_Recv_init(in.data(), 64, MPI_INT, previous, 3, world, &requests[0]);
  MPI_Send_init(out.data(), 50, MPI_INT, next, 3, world, &requests[1]);
  for (int round = 0; round < 3; ++round) {
    MPI_Startall(2, requests.data());
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

/// A block has 100 numbers. Where blocks vary, that of member M has 10 + M.
void collectives_on(MPI_Comm group, bool waits) {
  int own = 0;
  int size = 0;
  MPI_Comm_rank(group, &own);
  MPI_Comm_size(group, &size);
  Ints counts(static_cast<std::size_t>(size));
  std::iota(counts.begin(), counts.end(), 10);
  Ints offsets = counts;
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
  Ints own_counts(counts.size(), 10 + own);
  Ints own_offsets = counts;
  std::exclusive_scan(own_counts.begin(), own_counts.end(), own_offsets.begin(), 0);
  const auto in_bytes = [](Ints numbers) {
    for (int& number : numbers) number *= 4;
    return numbers;
  };
  const Ints byte_offsets = in_bytes(offsets);
  const Ints own_byte_offsets = in_bytes(own_offsets);
  const std::vector<MPI_Datatype> types(counts.size(), MPI_INT);
  const auto call = [&](auto blocking, auto nonblocking, auto... arguments) {
    MPI_Request request = MPI_REQUEST_NULL;
    waits ? nonblocking(arguments..., group, &request) : blocking(arguments..., group);
    if (waits) MPI_Wait(&request, MPI_STATUS_IGNORE);
    note();
  };
  const int root = size - 1;
  int* const from = out.data();
  int* const to = in.data();
  void* const in_place = MPI_IN_PLACE;
  call(MPI_Barrier, MPI_Ibarrier);
  call(MPI_Bcast, MPI_Ibcast, own == root ? from : to, 100, MPI_INT, root);
  call(MPI_Reduce, MPI_Ireduce, own == root ? in_place : from, to, 100, MPI_INT, MPI_BXOR, root);
  call(MPI_Allreduce, MPI_Iallreduce, in_place, to, 100, MPI_INT, MPI_BXOR);
  call(MPI_Scan, MPI_Iscan, from, to, 100, MPI_INT, MPI_SUM);
  call(MPI_Exscan, MPI_Iexscan, from, to + 2000, 100, MPI_INT, MPI_SUM);
  // MPI ignores a type that goes with MPI_IN_PLACE, or that only the root needs.
  call(MPI_Gather, MPI_Igather, own == root ? in_place : from, 100,
       own == root ? MPI_DATATYPE_NULL : MPI_INT, to, 100,
       own == root ? MPI_INT : MPI_DATATYPE_NULL, root);
  call(MPI_Scatter, MPI_Iscatter, from, 100, own == root ? MPI_INT : MPI_DATATYPE_NULL, to, 100,
       MPI_INT, root);
  call(MPI_Allgather, MPI_Iallgather, in_place, 0, MPI_DATATYPE_NULL, to, 100, MPI_INT);
  call(MPI_Alltoall, MPI_Ialltoall, from, 100, MPI_INT, to, 100, MPI_INT);
  call(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, from, to, 100, MPI_INT, MPI_SUM);
  call(MPI_Reduce_scatter, MPI_Ireduce_scatter, from, to, counts.data(), MPI_INT, MPI_SUM);
  call(MPI_Gatherv, MPI_Igatherv, from, 10 + own, MPI_INT, to,
       own == root ? counts.data() : nullptr, offsets.data(), MPI_INT, root);
  call(MPI_Scatterv, MPI_Iscatterv, from, own == root ? counts.data() : nullptr, offsets.data(),
       MPI_INT, to, 10 + own, MPI_INT, root);
  call(MPI_Allgatherv, MPI_Iallgatherv, from, 10 + own, MPI_INT, to, counts.data(), offsets.data(),
       MPI_INT);
  call(MPI_Alltoallv, MPI_Ialltoallv, from, counts.data(), offsets.data(), MPI_INT, to,
       own_counts.data(), own_offsets.data(), MPI_INT);
  call(MPI_Alltoallw, MPI_Ialltoallw, from, counts.data(), byte_offsets.data(), types.data(), to,
       own_counts.data(), own_byte_offsets.data(), types.data());
}

void collectives() {
  for (const bool waits : {false, true}) collectives_on(world, waits);
  MPI_Request request{};
  MPI_Allreduce_init(out.data(), in.data(), 100, MPI_INT, MPI_SUM, world, MPI_INFO_NULL, &request);
  for (int round = 0; round < 2; ++round) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
}

void communicators() {
  MPI_Comm half{};
  MPI_Comm_split(world, rank % 2, -rank, &half);
  collectives_on(half, false);

  // Two communicators with the same members may have their collectives started in different orders.
  std::array<MPI_Comm, 2> copies{};
  std::array<MPI_Request, 2> requests{};
  MPI_Comm_dup(world, &copies[0]);
  MPI_Comm_idup(world, &copies[1], &requests[0]);
  MPI_Wait(requests.data(), MPI_STATUS_IGNORE);
  for (const int turn : {0, 1}) {
    const auto copy = static_cast<std::size_t>((rank + turn) % 2);
    MPI_Iallreduce(out.data(), &in[1000 * copy], 5 + static_cast<int>(copy), MPI_INT, MPI_SUM,
                   copies.at(copy), &requests.at(copy));
  }
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  note();

  MPI_Comm between{};
  MPI_Comm merged{};
  MPI_Intercomm_create(half, 0, world, ranks - 1 - (ranks - rank) % 2, 7, &between);
  int own = 0;
  MPI_Comm_rank(between, &own);
  if (own == 0)
    MPI_Sendrecv(out.data(), 33, MPI_INT, 0, 0, in.data(), 33, MPI_INT, 0, 0, between,
                 MPI_STATUS_IGNORE);
  MPI_Bcast(in.data(), 3, MPI_INT,
            rank % 2 == 1 ? 0
            : own == 0    ? MPI_ROOT
                          : MPI_PROC_NULL,
            between);
  MPI_Intercomm_merge(between, rank % 2, &merged);
  MPI_Allreduce(out.data(), in.data(), 1, MPI_INT, MPI_SUM, merged);
  MPI_Allreduce(out.data(), in.data(), 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);

  MPI_Comm ring{};
  const int periodic = 1;
  MPI_Cart_create(world, 1, &ranks, &periodic, 0, &ring);
  MPI_Neighbor_alltoall(out.data(), 40, MPI_INT, in.data(), 40, MPI_INT, ring);
  MPI_Ineighbor_allgather(out.data(), 41, MPI_INT, in.data(), 41, MPI_INT, ring, &requests[0]);
  MPI_Wait(requests.data(), MPI_STATUS_IGNORE);
  note();
  for (MPI_Comm* made : {&half, &copies[0], &copies[1], &between, &merged, &ring})
    MPI_Comm_free(made);
}

/// Each rank sends before it receives: `argument` bytes, and then many small messages.
void relies_on_buffers() {
  for (int round = 0; round < 20; ++round) {
    MPI_Send(out.data(), static_cast<int>(argument), MPI_BYTE, next, 0, world);
    MPI_Recv(in.data(), static_cast<int>(argument), MPI_BYTE, previous, 0, world,
             MPI_STATUS_IGNORE);
  }
  for (int tag = 0; tag < 100; ++tag) MPI_Send(out.data(), 1, MPI_INT, next, tag, world);
  for (int tag = 100; tag-- > 0;)
    MPI_Recv(in.data(), 1, MPI_INT, previous, tag, world, MPI_STATUS_IGNORE);
}

void one_sided_and_files() {
  MPI_Win window{};
  int* base = nullptr;
  MPI_Win_allocate(64, 4, MPI_INFO_NULL, world, static_cast<void*>(&base), &window);
  MPI_Win_fence(0, window);
  for (int place = 0; place < 3; ++place)
    MPI_Put(out.data(), 1, MPI_INT, next, place, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  MPI_File file{};
  MPI_File_open(world, "written", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, 4 * static_cast<MPI_Offset>(rank), out.data(), 1, MPI_INT,
                        MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  checksum += MPI_Send(out.data(), 1, MPI_INT, ranks, 0, world) == MPI_SUCCESS ? 0U : 1U;
}

void swap_one(int tag, int* number) {
  MPI_Sendrecv_replace(number, 1, MPI_INT, next, tag, previous, tag, world, MPI_STATUS_IGNORE);
}

void threads() {
  MPI_Comm alone{};
  MPI_Comm_dup(MPI_COMM_SELF, &alone);
  std::thread([&] {
    MPI_Comm_free(&alone);
    MPI_Comm_dup(world, &alone);  // This may get the same handle.
  }).join();
  MPI_Barrier(alone);
  std::thread other([] {
    for (int round = 0; round < 50; ++round) swap_one(1, &in[1]);
  });
  for (int round = 0; round < 70; ++round) swap_one(0, in.data());
  other.join();
}

/// Rank 1 needs a message that rank 0 sends only within MPI_Finalize.
void callbacks() {
  const auto on_delete = [](MPI_Comm, int, void*, void*) {
    if (rank == 0) MPI_Send(out.data(), 1, MPI_INT, 1, 0, world);
    return MPI_SUCCESS;
  };
  int key = 0;
  MPI_Comm copy{};
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr);
  MPI_Comm_dup(world, &copy);
  for (MPI_Comm holder : {copy, MPI_COMM_SELF}) MPI_Comm_set_attr(holder, key, nullptr);
  MPI_Comm_free(&copy);
  for (int message = 0; rank == 1 && message < 2; ++message)
    MPI_Recv(in.data(), 1, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
}

void finalize_and_exit(MPI_Comm* /*where*/, int* /*code*/, ...) {
  MPI_Finalize();
  std::exit(0);
}

void ends_in_handler() {
  MPI_Errhandler handler{};
  MPI_Comm_create_errhandler(finalize_and_exit, &handler);
  MPI_Comm_set_errhandler(world, handler);
  if (rank == 1) MPI_Send(out.data(), 1, MPI_INT, ranks, 0, world);
}

void many_calls() {
  for (long round = 0; round < argument; ++round) swap_one(0, in.data());
}

/// `argument` steps. Rank 0 works for 2 ms in each, and the others for 1 ms.
void steps() {
  for (long step = 0; step < argument; ++step) {
    work(std::chrono::milliseconds(rank == 0 ? 2 : 1));
    MPI_Sendrecv(out.data(), 50'000, MPI_BYTE, next, 0, in.data(), 50'000, MPI_BYTE, previous, 0,
                 world, MPI_STATUS_IGNORE);
    MPI_Allreduce(out.data(), in.data(), 2, MPI_INT, MPI_SUM, world);
  }
}

void long_wait() {
  if (rank == 0) std::this_thread::sleep_for(std::chrono::milliseconds(argument));
  MPI_Barrier(world);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string name = argv[1];
  argument = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 0;
  int provided = 0;
  name == "threads" ? MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided)
                    : MPI_Init(&argc, &argv);
  world = MPI_COMM_WORLD;
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &ranks);
  next = (rank + 1) % ranks;
  previous = (rank + ranks - 1) % ranks;
  std::iota(out.begin(), out.end(), 1000 * rank);
  const std::map<std::string, std::vector<void (*)()>> parts{
      {"messages", {messages}},
      {"collectives", {collectives}},
      {"everything", {messages, persistent_messages, collectives, communicators}},
      {"buffered", {relies_on_buffers}},
      {"unrecorded", {one_sided_and_files}},
      {"threads", {threads}},
      {"callbacks", {callbacks}},
      {"handler", {ends_in_handler}},
      {"many", {many_calls}},
      {"steps", {steps}},
      {"wait", {long_wait}},
      {"exit", {}},
      {"killed", {[] { std::raise(SIGKILL); }}}};
  for (const auto part : parts.at(name)) part();
  note();
  if (rank == 0) std::printf("checksum %lu\n", checksum);
  std::fflush(stdout);
  MPI_Finalize();
  return name == "exit" ? static_cast<int>(argument) : 0;
}
