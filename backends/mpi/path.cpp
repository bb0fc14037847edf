// Open MPI sends messages through its "pml" component. The pml ob1 uses a "btl" for each peer, and
// the pml cm one "mtl" for all. One-sided operations have an "osc" component, and collectives a
// "coll" one, which need use neither.

#include "path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"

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

std::string path_of_messages(const Traffic& traffic) {
  const std::vector<std::string> pml = components_of(traffic, "pml");
  if (pml.size() != 1) return untold;
  if (pml.front() != "ob1") {
    const std::vector<std::string> mtl = components_of(traffic, "mtl");
    return fmt::format("{}, which chooses its own transport", pml.front() == "cm" && !mtl.empty()
                                                                  ? "mtl " + join(mtl)
                                                                  : "pml " + pml.front());
  }
  if (const std::string btl = shared_memory_btl(traffic); !btl.empty())
    return fmt::format("shared memory (btl {})", btl);
  std::vector<std::string> networks = components_of(traffic, "btl");
  for (const char* local : {"self", "sm", "smcuda", "vader"}) std::erase(networks, local);
  if (networks.empty()) return untold;
  return networks == std::vector<std::string>{"tcp"} ? "TCP (btl tcp)"
                                                     : "btl " + join(networks, " or ");
}

}  // namespace

std::string path_of(const Traffic& traffic) {
  const std::string osc = facts::one_sided.text(traffic.resolved);
  const bool has_shared_btl = !shared_memory_btl(traffic).empty();
  std::string messages = path_of_messages(traffic);
  if (facts::algorithm.find(traffic.resolved) == wirelap::axes::Algorithm::native &&
      !has_shared_btl && messages != untold)
    return messages + ", unless a coll component bypasses that";
  if (osc.empty() || osc == "osc pt2pt") return messages;
  if (osc == "unknown") return untold;
  if (osc == "osc rdma" && has_shared_btl) return "shared memory (osc rdma)";
  if (osc != "osc sm") return osc + ", which chooses its own transport";
  const bool messages_differ = !has_shared_btl && !components_of(traffic, "btl").empty();
  return "shared memory (osc sm)" + (messages_differ ? ", not " + messages : "");
}

}  // namespace wirelap::mpi
