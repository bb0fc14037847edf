// The point-to-point calls.

#include "record/intercept.hpp"

namespace wirelap::record {
namespace {

Operation with_messages(MPI_Comm handle, std::initializer_list<Message> messages) {
  Operation operation(on(handle));
  for (const Message& message : messages) operation.add(message);
  return operation;
}

Message outgoing(MPI_Count count, MPI_Datatype type, int peer, int tag) {
  return {Message::send, peer, static_cast<std::uint32_t>(tag), bytes_of(count, type)};
}

constexpr auto send = [](auto, MPI_Count count, MPI_Datatype type, int peer, int tag,
                         MPI_Comm handle, auto...) {
  return with_messages(handle, {outgoing(count, type, peer, tag)});
};

constexpr auto receive = [](auto, auto, auto, int peer, auto, MPI_Comm handle, auto...) {
  return with_messages(handle, {{Message::matched, peer}});
};

/// MPICH leaves the status of a nonblocking exchange unset. So that has the posted size, and one
/// with a wildcard cannot be recorded.
constexpr auto exchange = [](auto, MPI_Count count, MPI_Datatype type, int to, int tag, auto,
                             MPI_Count most, MPI_Datatype received, int from, int wanted,
                             MPI_Comm handle, auto last) {
  Message incoming{Message::matched, from};
  const bool has_status = std::is_same_v<decltype(last), MPI_Status*>;
  if (!has_status)
    incoming = {Message::receive, from, static_cast<std::uint32_t>(wanted),
                bytes_of(most, received)};
  Operation operation = with_messages(handle, {outgoing(count, type, to, tag), incoming});
  if (!has_status && from != MPI_PROC_NULL && (from == MPI_ANY_SOURCE || wanted == MPI_ANY_TAG))
    operation.communicator.reset();
  return operation;
};

constexpr auto exchange_in_place = [](auto data, MPI_Count count, MPI_Datatype type, int to,
                                      int tag, auto... rest) {
  return exchange(data, count, type, to, tag, data, count, type, rest...);
};

/// A matched probe takes a message's place in the order, so its receive begins there.
void start_receive(MPI_Comm handle, MPI_Message message) {
  if (message != MPI_MESSAGE_NO_PROC)
    recorder->start(key_of(message), with_messages(handle, {{Message::matched, 0}}));
}

constexpr auto matched_probe = [](const auto& call, int peer, int tag, MPI_Comm handle,
                                  MPI_Message* message, MPI_Status* status) {
  return recorded(call, call.real(peer, tag, handle, message, status),
                  [&] { start_receive(handle, *message); });
};

constexpr auto poll_for_message = [](const auto& call, int peer, int tag, MPI_Comm handle,
                                     int* found, auto... rest) {
  const int code = call.real(peer, tag, handle, found, rest...);
  if constexpr (sizeof...(rest) == 2) {
    if (code == MPI_SUCCESS && *found != 0)
      return recorded(call, code,
                      [&] { start_receive(handle, *std::get<0>(std::tuple(rest...))); });
  }
  return polled(call, code);
};

constexpr auto matched_receive = [](const auto& call, void* data, auto count, MPI_Datatype type,
                                    MPI_Message* message, MPI_Status* status) {
  const std::uintptr_t key = message != nullptr ? key_of(*message) : 0;
  MPI_Status own;
  if (status == MPI_STATUS_IGNORE) status = &own;
  return recorded(call, call.real(data, count, type, message, status),
                  [&] { recorder->complete(key, *status); });
};

constexpr auto start_matched_receive = [](const auto& call, void* data, auto count,
                                          MPI_Datatype type, MPI_Message* message,
                                          MPI_Request* request) {
  const std::uintptr_t key = message != nullptr ? key_of(*message) : 0;
  return recorded(call, call.real(data, count, type, message, request),
                  [&] { recorder->hand_over(key, key_of(*request)); });
};

}  // namespace

#define WIRELAP_SEND(name, started)                                           \
  WIRELAP_INTERCEPT_COUNTED(MPI_##name, 6, POINT2POINT, blocking(send))       \
  WIRELAP_INTERCEPT_COUNTED(MPI_##started, 7, POINT2POINT, nonblocking(send)) \
  WIRELAP_INTERCEPT_COUNTED(MPI_##name##_init, 7, POINT2POINT, persistent(send))

WIRELAP_SEND(Send, Isend)
WIRELAP_SEND(Ssend, Issend)
WIRELAP_SEND(Bsend, Ibsend)
WIRELAP_SEND(Rsend, Irsend)
WIRELAP_INTERCEPT_COUNTED(MPI_Recv, 7, POINT2POINT, blocking(receive))
WIRELAP_INTERCEPT_COUNTED(MPI_Irecv, 7, POINT2POINT, nonblocking(receive))
WIRELAP_INTERCEPT_COUNTED(MPI_Recv_init, 7, POINT2POINT, persistent(receive))
WIRELAP_INTERCEPT_COUNTED(MPI_Sendrecv, 12, POINT2POINT, blocking(exchange))
WIRELAP_INTERCEPT_COUNTED(MPI_Sendrecv_replace, 9, POINT2POINT, blocking(exchange_in_place))
WIRELAP_INTERCEPT(MPI_Probe, 4, POINT2POINT, timed)
WIRELAP_INTERCEPT_COUNTED(MPI_Buffer_detach, 2, POINT2POINT, timed)
WIRELAP_INTERCEPT(MPI_Iprobe, 5, POINT2POINT, poll_for_message)
WIRELAP_INTERCEPT(MPI_Mprobe, 5, POINT2POINT, matched_probe)
WIRELAP_INTERCEPT(MPI_Improbe, 6, POINT2POINT, poll_for_message)
WIRELAP_INTERCEPT_COUNTED(MPI_Mrecv, 5, POINT2POINT, matched_receive)
WIRELAP_INTERCEPT_COUNTED(MPI_Imrecv, 5, POINT2POINT, start_matched_receive)

#ifdef WIRELAP_HAS_MPI_4_CALLS
namespace {

constexpr auto poll_for_partition = [](const auto& call, auto... arguments) {
  return polled(call, call.real(arguments...));
};

/// All its partitions count as one message, which is sent when the request is started.
template <Message::Way Way>
constexpr auto partitioned = [](auto, int partitions, MPI_Count count, MPI_Datatype type, int peer,
                                int tag, MPI_Comm handle, auto...) {
  return with_messages(handle,
                       {{Way, peer, trace_format::partitioned_tag | static_cast<std::uint32_t>(tag),
                         bytes_of(partitions * count, type)}});
};

}  // namespace

WIRELAP_INTERCEPT_COUNTED(MPI_Isendrecv, 12, POINT2POINT, nonblocking(exchange))
WIRELAP_INTERCEPT_COUNTED(MPI_Isendrecv_replace, 9, POINT2POINT, nonblocking(exchange_in_place))
WIRELAP_INTERCEPT(MPI_Parrived, 3, POINT2POINT, poll_for_partition)
WIRELAP_INTERCEPT(MPI_Psend_init, 9, POINT2POINT, persistent(partitioned<Message::send>))
WIRELAP_INTERCEPT(MPI_Precv_init, 9, POINT2POINT, persistent(partitioned<Message::receive>))
#endif

}  // namespace wirelap::record
