#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <wirelap/error.hpp>
#include <wirelap/ofi/transport.hpp>

#include "errors.hpp"
#include "facts.hpp"

namespace wirelap::ofi {

using Method = detail::Confirmation::Method;

static_assert(RmaTransport<Transport> && DatatypeTransport<Transport>);

template <class... Ops>
constexpr bool explained = (wirelap::detail::Explains<Transport, Ops> && ...);
static_assert(explained<op::Send, op::Exchange, op::Put, op::Get, op::Atomic>);
static_assert(wirelap::detail::ResolvesAhead<Transport, op::Send> &&
              wirelap::detail::ResolvesAhead<Transport, op::Receive>);

static_assert(wirelap::detail::TakesDeviceMemory<Transport>);
static_assert(wirelap::detail::HasTagSpaces<Transport> && wirelap::detail::Spins<Transport> &&
              wirelap::detail::MayOrderSends<Transport>);

Transport::Transport(Job& job, detail::EndpointConfig config)
    : pulse_(job.pulse()),
      rank_(job.rank()),
      endpoint_(job, std::move(config)),
      scratch_(endpoint_, 1) {
  ep_ = endpoint_.endpoint.get();
  cq_ = endpoint_.queue.get();
  addresses_ = endpoint_.addresses;
  largest_message_ = limits().message;
  sends_.room = receives_.room = limits().in_flight;
  const fi_info& info = *endpoint_.config.info;
  const std::size_t inject = std::min(endpoint_.config.inject_size, limits().message);
  inject_below_ = inject == 0 ? 0 : inject + 1;
  const std::uint64_t format = info.ep_attr->mem_tag_format;
  const auto needed = std::bit_width(wire_tag(job.size() - 1, max_tag));
  if (format != 0 && std::bit_width(format) < needed) {
    throw Error(fmt::format("{} has tags of {} bits, and {} ranks need {}; use fewer ranks",
                            info.fabric_attr->prov_name, std::bit_width(format), job.size(),
                            needed));
  }
  constexpr std::uint64_t most_bits_for_teams = 6;
  const std::uint64_t spare_bits = (format == 0 ? 64 : std::bit_width(format)) - needed;
  tags_of_rank_ <<= std::min(spare_bits, most_bits_for_teams);
  reserve(64);
  if (limits().without_atomics.empty()) query_atomic_limits();
}

Fields Transport::describe() const {
  const fi_info& info = *endpoint_.config.info;
  const std::uint32_t version = info.fabric_attr->prov_version;
  Fields fields{
      {facts::provider.name, info.fabric_attr->prov_name},
      {"provider_version", fmt::format("{}.{}", FI_MAJOR(version), FI_MINOR(version))},
      {"api_version", fmt::format("{}.{}", FI_MAJOR(info.fabric_attr->api_version),
                                  FI_MINOR(info.fabric_attr->api_version))},
      {facts::domain.name, info.domain_attr->name != nullptr ? info.domain_attr->name : "unknown"},
      {"inject_size", endpoint_.config.inject_size},
      {"queue_depth", limits().in_flight},
      {"progress", info.domain_attr->data_progress == FI_PROGRESS_AUTO ? "auto" : "manual"}};
  if (endpoint_.device_path) facts::device_path.set(fields, *endpoint_.device_path);
  for (const auto& [key, value] : endpoint_.config.facts) fields[key] = value;
  return fields;
}

std::unique_ptr<Memory> Transport::allocate(std::size_t bytes, MemoryKind kind) {
  return std::make_unique<detail::LocalMemory>(endpoint_, bytes, kind);
}

std::unique_ptr<Region> Transport::expose(std::size_t bytes, MemoryKind kind) {
  return std::make_unique<detail::SharedRegion>(endpoint_, bytes, kind);
}

void Transport::explain(const op::Send& op, Fields& resolved) const {
  facts::ofi::inject.set(resolved, op.data.size < inject_below_);
}

void Transport::explain(const op::Put& op, Fields& resolved) const {
  if (op.source.size == 0) facts::bytes_moved.set(resolved, 1);
  const bool local = op.completion == Completion::local;
  facts::ofi::inject.set(resolved, local && injects_write(op.source.size));
  facts::completion.set(resolved, endpoint_.config.confirmation(op).name());
}

void Transport::explain(const op::Get& op, Fields& resolved) {
  if (op.destination.size == 0) facts::bytes_moved.set(resolved, 1);
}

// These two are out of line, so that `post` keeps the resolved arguments in registers.
void Transport::submit(const op::Send& op, Request& record) { submit(resolve(op), record); }
void Transport::submit(const op::Receive& op, Request& record) { submit(resolve(op), record); }

void Transport::submit(const detail::ResolvedSend& op, Request& record) {
  Operation& operation =
      new_operation(op.injects ? Kind::inject : Kind::send, op.peer, op.data, record);
  operation.tag = op.tag;
  submit(operation, sends_);
}

void Transport::submit(const detail::ResolvedReceive& op, Request& record) {
  Operation& operation = new_operation(Kind::receive, op.summary.peer,
                                       {op.data, op.summary.size, op.descriptor}, record);
  operation.summary = op.summary;
  operation.tag = op.tag;
  submit(operation, receives_);
}

void Transport::post_empty(const op::Put& op, Request& record) {
  post(op::Put{op.peer, spare_byte(), spare_page_of(op.target.region), op.completion}, record);
}

void Transport::post_empty(const op::Get& op, Request& record) {
  post(op::Get{op.peer, spare_byte(), spare_page_of(op.source.region)}, record);
}

void Transport::post(const op::Flush& op, Request& record) {
  const fi_rma_iov spare = remote_range(spare_page_of(op.region), op.peer, 1);
  const Kind kind =
      endpoint_.config.remote_put.method == Method::delivery_complete ? Kind::write : Kind::read;
  submit_transfer(kind, op.peer, spare_byte(), spare, record, FI_DELIVERY_COMPLETE);
}

void Transport::put_with_read_back(const op::Put& op, fi_rma_iov target, Request& record) {
  if (endpoint_.config.remote_put.method == Method::none)
    throw Error(limits().without_remote_completion);
  if (op.source.size > limits().remote_put) fail_too_large(op.source.size);
  submit_transfer(Kind::write, op.peer, op.source, target, record);
  confirm_later(op.peer, target, record);
}

void Transport::confirm_later(int peer, fi_rma_iov written, Request& record) {
  if (record.unconfirmed.peer >= 0 && record.unconfirmed.peer != peer) read_back(record);
  if (record.unconfirmed.peer < 0) ++record.pending;
  record.unconfirmed = {peer, {written.addr + written.len - 1, 1, written.key}};
}

void Transport::read_back(Request& record) {
  const int peer = std::exchange(record.unconfirmed.peer, -1);
  submit_transfer(Kind::read, peer, spare_byte(), record.unconfirmed.last_byte, record);
  --record.pending;  // The read now counts for itself.
}

void Transport::reserve(std::size_t operations) {
  while (pool_.size() < operations) {
    Operation& operation = pool_.emplace_back();
    operation.next = std::exchange(free_, &operation);
  }
}

void Transport::complete_several(ssize_t count) {
  if (count < 0) fail_in_queue(count);
  for (const auto& entry : std::span(entries_.data(), static_cast<std::size_t>(count)))
    complete(entry);
  if (count > 0) pulse_.beat();
}

void Transport::retry_backlogs() {
  for (Queue* queue : {&receives_, &sends_}) {
    while (queue->backlog_head != nullptr) {
      Operation* const behind = queue->backlog_head->next;
      if (!try_start(*queue->backlog_head, *queue)) break;
      queue->backlog_head = behind;
      pulse_.beat();
    }
  }
}

// Where sends are in flight, one's completion mostly makes the room that the backlog waits for. To
// retry after every poll would then, on shm, only take a lock from the peer that does the work.
void Transport::spin_with_backlog() {
  const int polls = sends_.room < limits().in_flight && receives_.backlog_head == nullptr ? 64 : 1;
  ssize_t count = -FI_EAGAIN;
  for (int poll = 0; poll < polls && count == -FI_EAGAIN; ++poll)
    count = fi_cq_read(cq_, entries_.data(), entries_.size());
  take_entries(count);
  retry_backlogs();
}

void Transport::check_length(const Operation& operation, std::size_t length) {
  if (operation.summary.may_be_shorter && length < operation.summary.size) return;
  abandon();
  throw Error(fmt::format("a message from {} has {} bytes where {} were expected",
                          endpoint_.job.placement().name_of(operation.summary.peer), length,
                          operation.summary.size));
}

void Transport::fail_to_post(ssize_t code, const char* call) {
  abandon();
  detail::fail(code, call);
}

void Transport::fail_in_queue(ssize_t code) {
  abandon();
  if (code != -FI_EAVAIL) detail::fail(code, "fi_cq_read");
  fi_cq_err_entry entry{};
  detail::check(fi_cq_readerr(cq_, &entry, 0), "fi_cq_readerr");
  std::array<char, 256> text{};
  const char* detail_text =
      fi_cq_strerror(cq_, entry.prov_errno, entry.err_data, text.data(), text.size());
  // The context may be null or the endpoint's own, so it counts only if it is one of ours.
  const auto failed = std::ranges::find(pool_, entry.op_context,
                                        [](Operation& operation) -> void* { return &operation; });
  const int error = std::abs(entry.err);
  throw Error(fmt::format("a libfabric operation{} failed: {} (provider: {}); {}",
                          failed == pool_.end()
                              ? ""
                              : " with " + endpoint_.job.placement().name_of(failed->summary.peer),
                          fi_strerror(error), detail_text != nullptr ? detail_text : "no detail",
                          detail::remedy_for(error)),
              detail::exit_code_for(error));
}

void Transport::fail_no_such_rank(int peer) const {
  throw Error(fmt::format("there is no rank {} in a job of {}", peer, endpoint_.addresses.size()));
}

void Transport::fail_too_large(std::size_t bytes) const {
  throw Error(fmt::format("{} cannot take {} bytes in one call; split the transfer",
                          endpoint_.config.provider(), bytes));
}

void Transport::fail_abandoned() {
  throw Error("the libfabric endpoint was abandoned after an earlier error");
}

}  // namespace wirelap::ofi
