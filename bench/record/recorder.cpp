#include "record/recorder.hpp"

#include <unistd.h>

#include <algorithm>
#include <climits>

namespace wirelap::record {
namespace {

/// A program that leaks its requests would otherwise make the recorder grow without end.
constexpr std::size_t most_requests = 250'000;

std::atomic<Function*> used_on_other_threads = nullptr;

Message as_matched(Message message, const MPI_Status& status) {
  if (message.way != Message::matched) return message;
  MPI_Count bytes = 0;
  PMPI_Get_elements_x(&status, MPI_BYTE, &bytes);
  return {Message::receive, status.MPI_SOURCE, static_cast<std::uint32_t>(status.MPI_TAG),
          static_cast<std::uint64_t>(bytes)};
}

std::uint32_t peer_of(const Message& message) { return static_cast<std::uint32_t>(message.peer); }

}  // namespace

void count_on_other_thread(Function& function) {
  if (function.on_other_threads++ > 0) return;
  function.next_on_other_threads = used_on_other_threads;
  while (!used_on_other_threads.compare_exchange_weak(function.next_on_other_threads, &function)) {
  }
}

Recorder::Recorder(Folder folder, int rank, int ranks, std::uint64_t most_bytes)
    : folder_(std::move(folder)),
      rank_(rank),
      ranks_(ranks),
      file_(folder_, rank, ranks, most_bytes) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  ::gethostname(host.data(), host.size() - 1);
  part_.host = host.data();
  part_.start = now();
  for (MPI_Comm handle : {MPI_COMM_WORLD, MPI_COMM_SELF})
    communicators.add(handle, handle, Made::no_parent);
}

std::uint32_t Recorder::region_of(Function& function) {
  if (function.region == Function::unused) [[unlikely]] {
    function.region = static_cast<std::uint32_t>(functions_.size());
    functions_.push_back(&function);
  }
  return function.region;
}

void Recorder::enter(Function& function, std::uint64_t start) {
  if (!loop_.empty()) write_loop();
  time_ = std::max(time_, start);  // Calls from a callback within this one stand before it.
  has_ended_ = false;
  file_.write(OTF2_EvtWriter_Enter, time_, region_of(function));
}

std::uint64_t Recorder::end() {
  if (!std::exchange(has_ended_, true)) time_ = now();
  return time_;
}

void Recorder::leave(Function& function) {
  file_.write(OTF2_EvtWriter_Leave, end(), function.region);
  if (!file_.why_full().empty()) [[unlikely]] {
    stop(file_.why_full());
  } else if (requests_.size() > most_requests || communicators.is_full()) [[unlikely]] {
    stop("the program had too many requests or communicators to keep track of");
  }
}

void Recorder::record_poll(Function& function, std::uint64_t start) {
  if (!is_on()) return;
  if (!loop_.empty() && start - loop_end_ > trace_format::gap_within_loop) {
    guarded([&] {
      write_loop();
      if (!file_.why_full().empty()) stop(file_.why_full());
    });
  }
  if (loop_.empty()) loop_start_ = start;
  auto own = std::ranges::find(loop_, &function, &Loop::function);
  if (own == loop_.end()) own = loop_.insert(own, {&function});
  loop_end_ = now();
  ++own->polls;
  own->inside += loop_end_ - start;
}

// Each function becomes one call as long as all its polls, after their share of the time between
// polls.
void Recorder::write_loop() {
  std::uint64_t between = loop_end_ - loop_start_;
  std::uint64_t polls = 0;
  for (const Loop& own : loop_) {
    between -= own.inside;
    polls += own.polls;
  }
  time_ = loop_start_;
  for (const Loop& own : loop_) {
    const std::uint64_t before = between / polls * own.polls;
    file_.write(OTF2_EvtWriter_Enter, time_ += before, region_of(*own.function));
    if (own.polls > 1)
      file_.write(OTF2_EvtWriter_ParameterUnsignedInt, time_, trace_format::polls, own.polls);
    time_ = &own == &loop_.back() ? loop_end_ : time_ + own.inside;
    file_.write(OTF2_EvtWriter_Leave, time_, own.function->region);
  }
  loop_.clear();
}

void Recorder::not_recorded() {
  file_.write(OTF2_EvtWriter_ParameterUnsignedInt, time_, trace_format::not_recorded, 1);
}

void Recorder::write_blocks(const Collective& collective) {
  for (const std::uint64_t bytes : collective.bytes_to)
    file_.write(OTF2_EvtWriter_ParameterUnsignedInt, time_, trace_format::bytes_to, bytes);
  for (const std::uint64_t bytes : collective.bytes_from)
    file_.write(OTF2_EvtWriter_ParameterUnsignedInt, time_, trace_format::bytes_from, bytes);
}

void Recorder::whole(const Operation& operation, const MPI_Status* status) {
  if (!operation.communicator) return not_recorded();
  const std::uint32_t communicator = *operation.communicator;
  for (const Message& sent : operation.messages) {
    if (sent.way == Message::send)
      file_.write(OTF2_EvtWriter_MpiSend, time_, peer_of(sent), communicator, sent.tag, sent.bytes);
  }
  for (const Message& message : operation.messages) {
    if (message.way == Message::send) continue;
    const Message got = status != nullptr ? as_matched(message, *status) : message;
    file_.write(OTF2_EvtWriter_MpiRecv, end(), peer_of(got), communicator, got.tag, got.bytes);
  }
  if (const auto& own = operation.collective) {
    file_.write(OTF2_EvtWriter_MpiCollectiveBegin, time_);
    write_blocks(*own);
    file_.write(OTF2_EvtWriter_MpiCollectiveEnd, end(), own->op, communicator, own->root, own->sent,
                own->received);
  }
}

void Recorder::write_start(Request& request) {
  const Operation& operation = request.operation;
  request.is_active = true;
  request.may_be_cancelled = false;
  request.id = next_id_;
  if (!operation.communicator) return not_recorded();
  for (const Message& message : operation.messages) {
    if (message.way == Message::send) {
      file_.write(OTF2_EvtWriter_MpiIsend, time_, peer_of(message), *operation.communicator,
                  message.tag, message.bytes, next_id_++);
    } else {
      file_.write(OTF2_EvtWriter_MpiIrecvRequest, time_, next_id_++);
    }
  }
  if (operation.collective)
    file_.write(OTF2_EvtWriter_NonBlockingCollectiveRequest, time_, next_id_++);
}

void Recorder::start(std::uintptr_t handle, Operation&& operation) {
  write_start(requests_.emplace(handle, Request{std::move(operation)})->second);
}

void Recorder::prepare(std::uintptr_t handle, Operation&& operation) {
  requests_.emplace(handle, Request{.operation = std::move(operation), .is_persistent = true});
}

void Recorder::start_prepared(std::uintptr_t handle) {
  const auto found = requests_.find(handle);
  found == requests_.end() ? not_recorded() : write_start(found->second);
}

void Recorder::cancel(std::uintptr_t handle) {
  if (const auto found = requests_.find(handle); found != requests_.end())
    found->second.may_be_cancelled = true;
}

void Recorder::hand_over(std::uintptr_t from, std::uintptr_t to) {
  auto request = requests_.extract(from);
  if (request.empty()) return;
  request.key() = to;
  requests_.insert(std::move(request));
}

void Recorder::complete(std::uintptr_t handle, const MPI_Status& status) {
  const auto found = requests_.find(handle);
  if (found == requests_.end() || !std::exchange(found->second.is_active, false)) return;
  const Operation& operation = found->second.operation;
  int is_cancelled = 0;
  if (found->second.may_be_cancelled) PMPI_Test_cancelled(&status, &is_cancelled);
  std::uint64_t id = found->second.id;
  if (!operation.communicator) not_recorded();
  for (const Message& message :
       operation.communicator ? std::span(operation.messages.data(), operation.messages.size())
                              : std::span<const Message>()) {
    if (is_cancelled != 0 || message.way == Message::send) {
      file_.write(
          is_cancelled != 0 ? OTF2_EvtWriter_MpiRequestCancelled : OTF2_EvtWriter_MpiIsendComplete,
          end(), id++);
      continue;
    }
    const Message got = as_matched(message, status);
    file_.write(OTF2_EvtWriter_MpiIrecv, end(), peer_of(got), *operation.communicator, got.tag,
                got.bytes, id++);
  }
  if (const auto& own = operation.collective; own && operation.communicator) {
    write_blocks(*own);
    file_.write(OTF2_EvtWriter_NonBlockingCollectiveComplete, end(), own->op,
                *operation.communicator, own->root, own->sent, own->received, id);
  }
  if (!found->second.is_persistent) requests_.erase(found);
}

// A receive that is freed never tells what it matched.
void Recorder::free(std::uintptr_t handle) {
  const auto found = requests_.find(handle);
  if (found == requests_.end()) return;
  Request& request = found->second;
  const auto& messages = request.operation.messages;
  const bool receives =
      std::ranges::any_of(messages, [](const Message& own) { return own.way == Message::matched; });
  if (request.is_active && receives) not_recorded();
  if (!request.is_active || receives) return void(requests_.erase(found));
  request.is_persistent = request.may_be_cancelled = false;
  complete(handle, {});
}

void Recorder::stop(const std::string& why) {
  is_on_ = false;
  part_.why_stopped = why;
  warn("rank " + std::to_string(rank_) + " stops recording, since " + why +
       "; the program goes on");
  part_.events = file_.close();
}

void Recorder::give_up(const std::string& why) {
  is_on_ = false;
  is_lost_ = true;
  file_.discard();
  std::error_code unknown;
  std::filesystem::rename(folder_.file(rank_, Folder::open), folder_.file(rank_, Folder::lost),
                          unknown);
  warn("rank " + std::to_string(rank_) + " cannot write to '" + folder_.path.string() + "' (" +
       why + "), so there will be no trace; the program goes on");
}

void Recorder::finish() {
  if (is_on_.exchange(false)) guarded([&] { part_.events = file_.close(); });
  if (is_lost_) return;
  guarded([&] {
    for (Function* own = used_on_other_threads; own != nullptr; own = own->next_on_other_threads)
      region_of(*own);
    for (const Function* own : functions_)
      part_.regions.push_back({own->name, own->role, own->on_other_threads});
    communicators.move_to(part_);
    part_.end = time_;
    if (!save_part(folder_, rank_, part_)) throw Error("the disk may be full");
  });
  if (is_lost_ || rank_ != 0) return;
  try {
    finish_trace(folder_, ranks_, [] {
      // Another rank may still need one of this rank's messages to get to its end.
      int found = 0;
      PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    });
  } catch (const std::exception& error) {
    warn("the trace in '" + folder_.path.string() + "' cannot be finished: " + error.what());
  }
}

}  // namespace wirelap::record
