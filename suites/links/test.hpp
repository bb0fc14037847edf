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

/// A set of ranks, of which every two make a link to measure.
using Rail = std::vector<int>;
/// Returns one rail for `--map host`. For `--map nic`, returns a rail of each host's first NIC, one
/// of each host's second, and so on; or none, if the key's back end does not report its NICs.
std::vector<Rail> rails_of(const CaseKey& key, const Placement& placement);
Value name_of_end(int rank, const CaseKey& key, const Placement& placement);

// plan.cpp

std::vector<Group> plan(const PlanRequest& request);
/// Wraps `kernels` so that each case gets the pairs of its round when its kernel is made. A plan
/// that held the pairs would grow with the square of the job's size.
CaseKernelFactory with_pairs(CaseKernelFactory kernels);
void split_rounds(std::vector<Row>& rows, const Placement& placement);

// ends_apart.cpp

/// Wraps `kernel` so that the two ends of `link` are on different cores in each batch. Otherwise
/// the scheduler can keep both on one core for seconds, which halves a sound link's speed.
std::unique_ptr<CaseKernel> with_ends_apart(std::unique_ptr<CaseKernel> kernel, const Job& job,
                                            const axes::Pairs& link);

// trials.cpp

/// A suspect link to measure again, in turn with a sound link: one whose time was near the median.
struct LinkTrial {
  std::string backend{};
  std::string op{};
  std::uint64_t bytes = 0;
  LinkMap map = LinkMap::host;
  MemoryKinds memory{};
  axes::Pairs::Pair suspect{};
  axes::Pairs::Pair sound{};
};

/// Returns the trials that the rounds call for, packed for `trials_in`, or "" if there are none.
std::string suspects_among(std::span<const Row> measured);
std::vector<LinkTrial> trials_in(const std::string& follow_up);
/// Leaves one row for each link, with its verdict: the row of its median trial, or else that from
/// its round. Only a link that had trials can be judged slow.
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
