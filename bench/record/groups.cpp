// The calls that make and free communicators.

#include "record/intercept.hpp"

namespace wirelap::record {
namespace {

Operation making(MPI_Comm among) {
  Operation operation(on(among));
  operation.collective = {OTF2_COLLECTIVE_OP_CREATE_HANDLE};
  return operation;
}

std::uint32_t number_of(MPI_Comm parent) { return on(parent).number.value_or(Made::no_parent); }

/// All ranks of the parent make this call.
constexpr auto from_parent = [](const auto& call, MPI_Comm parent, auto... rest) {
  return recorded(call, call.real(parent, rest...), [&] {
    MPI_Comm added = *last_of(rest...);
    if (added != MPI_COMM_NULL) recorder->communicators.add(added, added, number_of(parent));
    recorder->whole(making(parent), nullptr);
  });
};

/// Only the new communicator's members make this call, and they may have no parent in common.
constexpr auto among_members = [](const auto& call, auto... arguments) {
  return recorded(call, call.real(arguments...), [&] {
    MPI_Comm added = *last_of(arguments...);
    if (added == MPI_COMM_NULL) return;
    recorder->communicators.add(added, added, Made::no_parent);
    recorder->whole(making(added), nullptr);
  });
};

constexpr auto start_duplicate = [](const auto& call, MPI_Comm parent, auto... rest) {
  return recorded(call, call.real(parent, rest...), [&] {
    recorder->communicators.add(*std::get<sizeof...(rest) - 2>(std::tuple(rest...)), parent,
                                number_of(parent));
    recorder->start(key_of(*last_of(rest...)), making(parent));
  });
};

/// The program's own callbacks for its attributes run within such a call, and may communicate.
constexpr auto with_callbacks(auto handler) {
  return [handler](const auto& call, auto... arguments) {
    const WithinCall outside(false);
    return handler(call, arguments...);
  };
}

/// Any thread may free a communicator, and MPI may then give its handle to another.
struct Frees {
  static void before_any(const MPI_Comm* handle) {
    if (handle != nullptr && (is_within_call || (has_threads && !is_main_thread)))
      recorder->communicators.forget_soon(*handle);
  }
  int operator()(const auto& call, MPI_Comm* handle) const {
    MPI_Comm before = handle != nullptr ? *handle : MPI_COMM_NULL;
    const WithinCall outside(false);
    return recorded(call, call.real(handle), [&] { recorder->communicators.forget(before); });
  }
};

}  // namespace

WIRELAP_INTERCEPT(MPI_Comm_dup, 2, COLL_OTHER, with_callbacks(from_parent))
WIRELAP_INTERCEPT(MPI_Comm_dup_with_info, 3, COLL_OTHER, with_callbacks(from_parent))
WIRELAP_INTERCEPT(MPI_Comm_create, 3, COLL_OTHER, from_parent)
WIRELAP_INTERCEPT(MPI_Comm_split, 4, COLL_OTHER, from_parent)
WIRELAP_INTERCEPT(MPI_Comm_split_type, 5, COLL_OTHER, from_parent)
WIRELAP_INTERCEPT(MPI_Cart_create, 6, COLL_OTHER, from_parent)
WIRELAP_INTERCEPT(MPI_Cart_sub, 3, COLL_OTHER, from_parent)
WIRELAP_INTERCEPT(MPI_Graph_create, 6, COLL_OTHER, from_parent)
WIRELAP_INTERCEPT(MPI_Dist_graph_create, 9, COLL_OTHER, from_parent)
WIRELAP_INTERCEPT(MPI_Dist_graph_create_adjacent, 10, COLL_OTHER, from_parent)
WIRELAP_INTERCEPT(MPI_Comm_create_group, 4, COLL_OTHER, among_members)
WIRELAP_INTERCEPT(MPI_Intercomm_create, 6, COLL_OTHER, among_members)
WIRELAP_INTERCEPT(MPI_Intercomm_merge, 3, COLL_OTHER, among_members)
WIRELAP_INTERCEPT(MPI_Comm_idup, 3, COLL_OTHER, start_duplicate)
WIRELAP_INTERCEPT(MPI_Comm_free, 1, FUNCTION, Frees{})
WIRELAP_INTERCEPT(MPI_Comm_disconnect, 1, FUNCTION, Frees{})
#ifdef WIRELAP_HAS_MPI_4_CALLS
WIRELAP_INTERCEPT(MPI_Comm_create_from_group, 5, COLL_OTHER, among_members)
WIRELAP_INTERCEPT(MPI_Intercomm_create_from_groups, 8, COLL_OTHER, among_members)
WIRELAP_INTERCEPT(MPI_Comm_idup_with_info, 4, COLL_OTHER, start_duplicate)
#endif

}  // namespace wirelap::record
