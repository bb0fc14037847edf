#include <fmt/format.h>

#include <wirelap/error.hpp>
#include <wirelap/results/facts.hpp>
#include <wirelap/ucx/transport.hpp>

namespace wirelap::ucx {
namespace {

using detail::Local;
using detail::Parameters;
using detail::ucp;

/// Strided memory as a list of buffers.
struct Pieces final : Datatype {
  /// The list, in the place of a buffer: its size counts the pieces.
  [[nodiscard]] Local as_local(std::uint32_t flags = 0) const {
    return Local({reinterpret_cast<std::byte*>(vectors.data()), vectors.size()},
                 flags | UCP_OP_ATTR_FIELD_DATATYPE);
  }
  mutable std::vector<ucp_dt_iov_t> vectors;
  std::size_t bytes = 0;
};

void require_support(const op::Atomic& op) {
  if (!is_integer(op.type) || op.type == ElementType::int8)
    throw Unsupported("UCX has atomics only on integers of 32 or 64 bits; choose one with --type");
  if (op.operand.size != size_of(op.type)) {
    throw Unsupported(
        fmt::format("UCX has atomics only on one integer, here of {} bytes", size_of(op.type)));
  }
}

}  // namespace

static_assert(RmaTransport<Transport> && DatatypeTransport<Transport>);

template <class... Ops>
constexpr bool explained = (wirelap::detail::Explains<Transport, Ops> && ...);
template <class... Ops>
constexpr bool resolved_ahead = (wirelap::detail::ResolvesAhead<Transport, Ops> && ...);
static_assert(explained<op::Put, op::Get, op::Atomic> &&
              resolved_ahead<op::Send, op::Receive, op::Put, op::Get>);
static_assert(wirelap::detail::TakesDeviceMemory<Transport> &&
              wirelap::detail::HasTagSpaces<Transport>);

Transport::Transport(Job& job, const detail::Config& config, Fields facts)
    : worker_(job, config),
      pulse_(job.pulse()),
      rank_(job.rank()),
      pages_(config.needs.pages),
      limits_(limits_for(config.needs)),
      facts_(std::move(facts)) {}

Limits Transport::limits_for(const Needs& needs) {
  Limits limits{.pieces = std::size_t{1} << 30};
  if (!needs.rma) limits.without_rma = "ucx was opened without RMA";
  if (!needs.atomics) limits.without_atomics = "ucx was opened without atomics";
  if (!needs.buffers.has_device()) return limits;
  limits.without_atomics =
      "UCX may do an atomic with the processor, which cannot reach a GPU's memory";
  if (detail::is_before(16))
    limits.without_rma =
        "before 1.16, UCX's puts and gets may copy with the processor, which cannot reach a GPU's "
        "memory";
  return limits;
}

std::unique_ptr<Memory> Transport::allocate(std::size_t bytes, MemoryKind kind) {
  return std::make_unique<detail::Mapping>(worker_, bytes, pages_, kind);
}

std::unique_ptr<Region> Transport::expose(std::size_t bytes, MemoryKind kind) {
  if (!limits_.without_rma.empty()) throw Error(limits_.without_rma);
  return std::make_unique<detail::SharedRegion>(worker_, bytes, pages_, kind);
}

void Transport::explain(const op::Put& op, Fields& resolved) const {
  resolved.insert(access_routes.put.begin(), access_routes.put.end());
  facts::completion.set(resolved, op.completion == Completion::remote ? "flush" : "local");
}

void Transport::explain(const op::Get& /*op*/, Fields& resolved) const {
  resolved.insert(access_routes.get.begin(), access_routes.get.end());
}

void Transport::explain(const op::Atomic& op, Fields& resolved) const {
  require_support(op);
  resolved.insert(access_routes.atomic.begin(), access_routes.atomic.end());
  if (op.kind == op::Atomic::Kind::accumulate)
    facts::completion.set(resolved, op.completion == Completion::remote ? "flush" : "local");
}

void Transport::post(const op::Send& op, Request& record) { post(resolve(op), record); }
void Transport::post(const op::Receive& op, Request& record) { post(resolve(op), record); }

void Transport::post(const op::Exchange& op, Request& record) {
  const detail::ResolvedReceive receive = resolve(op.receive);  // Throws before the send is posted.
  post(resolve(op.send), record);
  post(receive, record);
}

void Transport::post(const op::SyncSend& op, Request& record) {
  const auto [from, endpoint, tag] = resolve(op.message);
  const Parameters parameters(from, record);
  count(ucp.tag_send_sync_nbx(endpoint, from.data, from.size, tag, &parameters), record);
}

ucp_ep_h Transport::start(const op::Atomic& op, Request& record) {
  using enum op::Atomic::Kind;
  require_support(op);
  const detail::ResolvedAccess access({}, op.target, op.peer);
  // Without this flag, UCX calls an addition complete while it only waits in a queue of no limit.
  Parameters parameters(Local({}, UCP_OP_ATTR_FLAG_NO_IMM_CMPL | UCP_OP_ATTR_FIELD_DATATYPE),
                        record);
  parameters.datatype = ucp_dt_make_contig(op.operand.size);
  if (op.kind != accumulate) {
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_REPLY_BUFFER;
    parameters.reply_buffer = op.fetched.data;
  }
  // A compare-and-swap takes its new value from where it will store the old one.
  const bool swaps = op.kind == compare_swap;
  if (swaps) copy_memory(op.fetched, op.operand);
  count(ucp.atomic_op_nbx(access.endpoint, swaps ? UCP_ATOMIC_OP_CSWAP : UCP_ATOMIC_OP_ADD,
                          swaps ? op.comparand.data : op.operand.data, 1, access.address,
                          access.key, &parameters),
        record);
  return access.endpoint;
}

std::unique_ptr<Datatype> Transport::make_datatype(Buffer memory, const Strided& shape,
                                                   TypeMethod /*method*/) {
  auto pieces = std::make_unique<Pieces>();
  for (std::size_t index = 0; index < shape.count; ++index) {
    pieces->vectors.push_back(
        {memory.data + index * shape.stride * sizeof(double), shape.block * sizeof(double)});
  }
  pieces->bytes = shape.payload();
  return pieces;
}

void Transport::post(const op::SendTyped& op, Request& record) {
  const Local list = static_cast<const Pieces*>(op.data)->as_local();
  Parameters parameters(list, record);
  parameters.datatype = ucp_dt_make_iov();
  count(ucp.tag_send_nbx(worker_.endpoint(op.peer), list.data, list.size, wire_tag(rank_, op.tag),
                         &parameters),
        record);
}

void Transport::post(const op::ReceiveTyped& op, Request& record) {
  worker_.require_rank(op.peer);
  const auto& pieces = *static_cast<const Pieces*>(op.data);
  const Local list = pieces.as_local(UCP_OP_ATTR_FLAG_NO_IMM_CMPL);
  Parameters parameters(list, record);
  parameters.datatype = ucp_dt_make_iov();
  parameters.cb.recv = detail::on_arrival;
  record.missing += pieces.bytes;
  count(ucp.tag_recv_nbx(worker_.get(), list.data, list.size, wire_tag(op.peer, op.tag),
                         ~ucp_tag_t{0}, &parameters),
        record);
}

void Transport::fail(ucs_status_t status, std::size_t missing) {
  if (status != UCS_OK && status != UCS_ERR_MESSAGE_TRUNCATED)
    worker_.fail_operation(status, "a UCX operation");
  abandon();
  throw Error(status == UCS_OK
                  ? fmt::format("a message has {} bytes fewer than were expected", missing)
                  : "a message has more bytes than were expected");
}

}  // namespace wirelap::ucx
