#pragma once

// The clauses of a contract, as a limits file states them. docs/reference/clauses.md has the keys.

#include <optional>
#include <span>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>

#include "files/folders.hpp"
#include "files/toml.hpp"

namespace wirelap {

struct Bound {
  double value = 0;  ///< In the metric's base unit.
  double scale = 1;  ///< Of the unit that it was written in.
  std::string unit;

  /// `number` with this unit after it.
  [[nodiscard]] std::string with_unit(const std::string& number) const;
  /// In the unit that the bound was written in.
  [[nodiscard]] std::string show(double measured) const;
  /// The same bound, in another unit if `measured` would be hard to read in its own.
  [[nodiscard]] Bound suited_to(double measured, std::string_view base_unit) const;
};

/// "1.5 us", "180 Gbit/s", "20 M/s" or "80%", for a metric in `base_unit`. Throws `UsageError`.
Bound parse_bound(std::string_view text, std::string_view base_unit);

/// What a name or a param must be, as lower-case text, for a clause to cover a row.
struct Selector {
  std::string wanted;
  std::string if_absent{};     ///< What a param is where the row leaves it out.
  bool chosen_by_run = false;  ///< The row's `resolved` says that instead.
  std::string fault{};         ///< Why the option would not take this value, if no row matches.
};

/// One item of a list such as "8, 1K:1M, >=1G".
struct Range {
  std::string text;
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  [[nodiscard]] bool holds(std::uint64_t number) const { return low <= number && number <= high; }
};
using Ranges = std::vector<Range>;

struct Clause {
  std::string file{};
  int line = 0;
  std::string name{};  ///< As written, or else made from what the clause selects.

  // A row must meet all that are given.
  std::optional<std::string> job{};
  std::optional<std::string> variant{};
  std::map<std::string, Selector> selects{};
  std::map<std::string, Ranges> counts{};  ///< Of bytes, ranks, hosts and ranks_per_host.
  std::optional<bool> across_hosts{};
  std::string selection{};  ///< All of that, for people.

  std::string metric{};
  std::string base_unit{};
  std::optional<Bound> min{};
  std::optional<Bound> max{};
  double tolerance = 0;  ///< A figure may lie beyond a bound by this share of it.
  bool needs_verified = false;

  /// The bounds, moved by the tolerance. An end that has none is infinite.
  [[nodiscard]] Interval allowed() const;
  /// For its unit.
  [[nodiscard]] Bound written() const { return min ? *min : max.value_or(Bound{}); }
};

/// The clauses under `[[limit]]`. `jobs` tell of metrics and params that the registry's tests do
/// not have. Throws `UsageError`.
std::vector<Clause> read_clauses(const TomlValue& limit, const Registry& registry,
                                 std::span<const Launches> jobs);

}  // namespace wirelap
