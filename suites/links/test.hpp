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
/// The pairs of a round or a trial. A plan that held them would grow with the square of the job's
/// size.
axes::Pairs pairs_of(const CaseKey& key, const Placement& placement);

// rows.cpp

/// Replaces each round's or trial's row by one for each of its links.
void split_rounds(std::vector<Row>& rows, const Placement& placement);

// kernel.cpp

/// Makes the kernels of latency or flood measure a case's links.
CaseKernelFactory on_links(CaseKernelFactory kernels);

// trials.cpp

/// Suspect links to measure again, in turn with one of the best.
struct LinkTrials {
  std::string backend{};
  std::string op{};
  std::uint64_t bytes = 0;
  LinkMap map = LinkMap::host;
  MemoryKinds memory{};
  std::uint64_t turn = 0;  ///< How many follow-ups came before.
  std::vector<axes::Pairs::Pair> suspects{};
  std::vector<axes::Pairs::Pair> best{};
};

/// Returns the trials that the rows call for, packed for `trials_in`, or "" if there are none.
std::string suspects_among(std::span<const Row> measured);
std::vector<LinkTrials> trials_in(const std::string& follow_up);
/// Leaves one row for each link, with its verdict: the row of its median trial, or else that from
/// its round.
void judge_links(std::vector<Row>& rows);

// findings.cpp

std::vector<std::string> findings(Rows rows);

/// What the links among a run's rows say of its hosts.
struct Screening {
  bool has_verdict = false;          ///< Some links had others to be compared with.
  std::vector<std::string> slow{};   ///< A few words for each slow host, NIC, rank or link.
  std::vector<std::string> hosts{};  ///< The hosts that are slow, or have a slow NIC.
};
Screening screening_of(std::span<const Row> rows);

struct Entry : TestEntry {
  static constexpr const char* name = "links";
  static Test test();

  template <Transport T>
  static void add_kernels(Registry& registry) {
    using operations::Send;
    registry.add_kernel(T::family, name, "latency", "",
                        on_links(latency_test::Entry::kernels<Implementation::native, Send, T>()));
    registry.add_kernel(T::family, name, "bandwidth", "",
                        on_links(flood_test::Entry::kernels<Implementation::native, Send, T>()));
  }
};

}  // namespace wirelap::detail::links_test
