#pragma once

// links: every pair of hosts, in rounds of disjoint pairs. A round is a case of latency or flood,
// whose row is then split into one for each pair. docs/reference/tests/links.md has the definition.

#include <wirelap/suites/operations/pairs.hpp>
#include <wirelap/suites/tests/flood/test.hpp>
#include <wirelap/suites/tests/latency/test.hpp>

#include "axes.hpp"

namespace wirelap::detail::links_test {

inline std::string from_of(const Row& row) { return axes::link_from.find(row).value_or("").text(); }
inline std::string to_of(const Row& row) { return axes::link_to.find(row).value_or("").text(); }

// rails.cpp

/// Ranks, of which every two make a link.
using Rail = std::vector<int>;
/// One rail for a map of hosts. For a map of NICs, one with each host's first NIC, one with each
/// host's second, and so on; or none, if the key's back end does not tell its NICs.
std::vector<Rail> rails_of(const CaseKey& key, const Placement& placement);
Value name_of_end(int rank, const CaseKey& key, const Placement& placement);

// plan.cpp

std::vector<Group> plan(const PlanRequest& request);
/// `kernels`, given the pairs of each case's round. A plan that held them would grow with the
/// square of the job.
CaseKernelFactory with_pairs(CaseKernelFactory kernels);
void split_rounds(std::vector<Row>& rows, const Placement& placement);

// ends_apart.cpp

/// `kernel`, with the two ends of `link` on different cores in each batch. Left to itself, the
/// scheduler can keep both on one core for seconds, and that halves a sound link's speed.
std::unique_ptr<CaseKernel> with_ends_apart(std::unique_ptr<CaseKernel> kernel, const Job& job,
                                            const axes::Pairs& link);

// trials.cpp

/// A link to measure again, in turn with a sound one.
struct LinkTrial {
  std::string backend{};
  std::string op{};
  std::uint64_t bytes = 0;
  LinkMap map = LinkMap::host;
  MemoryKinds memory{};
  axes::Pairs::Pair suspect{};
  axes::Pairs::Pair sound{};
};

/// The trials that the rounds call for, as bytes for `trials_in`. Empty if there are none.
std::string suspects_among(std::span<const Row> measured);
std::vector<LinkTrial> trials_in(const std::string& follow_up);
/// A link's middle trial replaces the figure from its round. Only trials can show it to be slow.
void judge_links(std::vector<Row>& rows);

// findings.cpp

std::vector<std::string> findings(Rows rows);

struct Entry : TestEntry {
  static constexpr const char* name = "links";
  static Test test();

  template <Transport T>
  static void add_kernels(Registry& registry) {
    using operations::Send;
    registry.add_kernel(
        T::family, name, "latency", "",
        with_pairs(latency_test::Entry::kernels<Implementation::native, Send, T>()));
    registry.add_kernel(T::family, name, "bandwidth", "",
                        with_pairs(flood_test::Entry::kernels<Implementation::native, Send, T>()));
  }
};

}  // namespace wirelap::detail::links_test
