// Open MPI sends messages through its "pml" component. The pml ob1 uses a "btl" for each peer, and
// the pml cm one "mtl" for all. One-sided operations have an "osc" component, and collectives a
// "coll" one, which need use neither.

#include "path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "results/routes.hpp"

namespace wirelap::mpi {
namespace {

constexpr const char* untold = "a transport that this MPI does not name";

/// The components of one framework, such as "btl", from a text such as "pml ob1, btl self,tcp".
std::vector<std::string> components_of(const Traffic& traffic, const std::string& framework) {
  const std::string all = ", " + facts::transport.text(traffic.backend) + ", ";
  const std::size_t found = all.find(", " + framework + " ");
  if (found == std::string::npos) return {};
  const std::size_t start = found + framework.size() + 3;
  return split(all.substr(start, all.find(", ", start) - start), ',');
}

/// The name of the shared-memory btl. Empty if none is loaded, or the traffic crosses hosts.
std::string shared_memory_btl(const Traffic& traffic) {
  // Before version 5, "sm" is a leftover that stays loaded and carries nothing.
  const bool sm_works = traffic.library.find(" v4.") == std::string::npos &&
                        traffic.library.find(" v3.") == std::string::npos;
  for (const std::string& name : components_of(traffic, "btl")) {
    const bool shares = name == "vader" || name == "smcuda" || (name == "sm" && sm_works);
    if (shares && !traffic.across_hosts) return name;
  }
  return "";
}

bool is_open_mpi(const Traffic& traffic) { return traffic.library.starts_with("Open MPI"); }

/// Nothing unless UCX has told those `routes` of this MPI.
std::optional<Way> over_ucx(const Traffic& traffic, const facts::Routes& routes) {
  const auto route = routes.of(traffic.across_hosts).find(traffic.backend);
  if (!route) return std::nullopt;
  Way way("UCX's " + *route, lanes_taken(*route, traffic.key, traffic.resolved));
  // MPICH and its kin connect to every rank through UCX, and may then leave the near ones unused.
  if (!traffic.across_hosts && !is_open_mpi(traffic))
    way = {way.words + ", unless this MPI has shared memory of its own"};
  return way;
}

std::optional<Way> messages_over_ucx(const Traffic& traffic) {
  // Routes hold for contiguous data in host memory.
  if (facts::device_path.is_in(traffic.resolved) || traffic.key.test == "datatype")
    return over_ucx(traffic, facts::lanes);
  if (!is_open_mpi(traffic) || !facts::fast_route.of(traffic.across_hosts).is_in(traffic.backend))
    return over_ucx(traffic, facts::route);
  // Open MPI asks for a fast completion in a blocking send of the standard kind, and in no other.
  if (traffic.key.op == "ssend" || traffic.key.params.contains("persistent") ||
      facts::one_sided.is_in(traffic.resolved))
    return over_ucx(traffic, facts::route);
  const bool blocks = traffic.key.mode == Mode::blocking;
  std::optional<Way> way = over_ucx(traffic, blocks ? facts::fast_route : facts::route);
  if (way) way->words += fmt::format(" when {}", name_of(traffic.key.mode));
  return way;
}

Way path_of_messages(const Traffic& traffic) {
  if (const auto way = messages_over_ucx(traffic)) return *way;
  const std::vector<std::string> pml = components_of(traffic, "pml");
  if (pml.size() != 1) return untold;
  if (pml.front() != "ob1") {
    const std::vector<std::string> mtl = components_of(traffic, "mtl");
    return fmt::format("{}, which chooses its own transport", pml.front() == "cm" && !mtl.empty()
                                                                  ? "mtl " + join(mtl)
                                                                  : "pml " + pml.front());
  }
  if (const std::string btl = shared_memory_btl(traffic); !btl.empty())
    return {fmt::format("shared memory (btl {})", btl), "btl " + btl};
  std::vector<std::string> networks = components_of(traffic, "btl");
  for (const char* local : {"self", "sm", "smcuda", "vader"}) std::erase(networks, local);
  if (networks.empty()) return untold;
  if (networks == std::vector<std::string>{"tcp"}) return {"TCP (btl tcp)", "btl tcp"};
  return "btl " + join(networks, " or ");
}

Way path_of_operation(const Traffic& traffic) {
  const std::string osc = facts::one_sided.text(traffic.resolved);
  Way messages = path_of_messages(traffic);
  const bool take_a_network =
      messages.words != untold && messages.words.find("shared memory") == std::string::npos;
  if (facts::algorithm.find(traffic.resolved) == wirelap::axes::Algorithm::native) {
    if (take_a_network) return messages.words + ", unless a coll component bypasses that";
    if (messages_over_ucx(traffic)) return messages.words;
  }
  if (osc.empty() || osc == "osc pt2pt") return messages;
  if (osc == "unknown")
    return is_open_mpi(traffic) ? untold : over_ucx(traffic, facts::lanes).value_or(untold);
  if (osc == "osc rdma" && !shared_memory_btl(traffic).empty())
    return {"shared memory (osc rdma)", osc};
  if (const auto way = over_ucx(traffic, facts::one_sided_lanes); way && osc == "osc ucx")
    return *way;
  if (osc != "osc sm") return osc + ", which chooses its own transport";
  return {"shared memory (osc sm)" + (take_a_network ? ", not " + messages.words : ""), osc};
}

}  // namespace

Way path_of(const Traffic& traffic) {
  Way way = path_of_operation(traffic);
  if (components_of(traffic, "pml") == std::vector<std::string>{"ucx"} ||
      facts::route.of(traffic.across_hosts).is_in(traffic.backend) ||
      facts::one_sided.text(traffic.resolved) == "osc ucx")
    way.beneath = "ucx";
  return way;
}

}  // namespace wirelap::mpi
