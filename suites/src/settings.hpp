#pragma once

// How the options of the patterns read, at planning and again from a case's params.

#include <optional>
#include <string_view>
#include <vector>
#include <wirelap/job/job.hpp>
#include <wirelap/results/row.hpp>
#include <wirelap/suites/operation.hpp>

namespace wirelap {

struct Pair {
  int origin;
  int target;
};

/// "0:3,1:2". Throws `UsageError`.
std::vector<Pair> parse_pairs(std::string_view text, int ranks);
/// Across hosts as far as possible. On one host, rank r pairs with r + P/2.
std::vector<Pair> default_pairs(const Placement& placement);
std::string to_text(const std::vector<Pair>& pairs);

/// The values of `--type`, with the default first.
std::vector<std::string> type_names();
ElementType type_of(const Fields& params);

/// The site of a case, but for this rank's role in it.
Site site_of(const CaseKey& key, int rank = 0);

/// The values of `--rma-sync` and `--rma-memory`, in the order of their enumerations.
std::vector<std::string> sync_names();
std::vector<std::string> memory_names();
Needs needs_of(const OperationInfo& info, const Fields& params);

/// The operations in flight that a flood asks for, before a provider's queues have their say.
std::size_t wanted_window(const CaseKey& key, const detail::OperationRecord& operation);

inline constexpr std::uint64_t default_dimensions = 2;
inline constexpr std::uint64_t default_partitions = 8;
inline constexpr std::size_t slot_alignment = 64;
inline constexpr std::size_t default_iterations_of_all = 1000;

}  // namespace wirelap
