#include <algorithm>
#include <wirelap/suites/trace/call_names.hpp>

#include "base/words.hpp"

namespace wirelap::detail {

std::optional<CallName> CallName::of(const std::string& region) {
  std::string name = lower_case(region);
  if (!name.starts_with("mpi_") && !name.starts_with("mpix_")) return std::nullopt;
  name.erase(0, name.find('_') + 1);
  while (name.ends_with('_')) name.pop_back();  // As Fortran's symbols have.
  if (name.ends_with("_c")) name.resize(name.size() - 2);
  using Words = std::initializer_list<std::string_view>;
  const auto is = [&](Words words) { return std::ranges::count(words, name) > 0; };
  const auto has = [&](Words words) {
    return std::ranges::any_of(words, [&](auto word) { return name.find(word) != name.npos; });
  };
  const auto role = [&] {
    if (is({"init", "init_thread"})) return starts_job;
    if (is({"finalize"})) return ends_job;
    if (is({"wait", "waitall", "waitany", "waitsome"})) return waits;
    if (is({"test", "testall", "testany", "testsome", "iprobe", "improbe", "request_get_status",
            "parrived"}))
      return polls;
    if (is({"probe", "mprobe", "buffer_detach"})) return probes;
    if (is({"request_free"})) return frees_request;
    if (name.starts_with("file_") || name.starts_with("win_") ||
        has({"accumulate", "comm_spawn"}) ||
        is({"put", "get", "rput", "rget", "fetch_and_op", "compare_and_swap", "comm_connect",
            "comm_accept", "comm_join"}))
      return never_replayed;
    const bool moves_data = has(
        {"send", "recv", "barrier", "bcast", "reduce", "scan", "gather", "scatter", "alltoall"});
    return (moves_data && !has({"_init", "_local"})) || is({"start", "startall"}) ? communicates
                                                                                  : local;
  };
  return CallName{region, role(), is({"ssend", "issend"}), is({"bsend", "ibsend"}),
                  has({"neighbor_"})};
}

}  // namespace wirelap::detail
