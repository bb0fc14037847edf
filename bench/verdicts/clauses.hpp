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
  double scale = 1;  ///< The size of `unit` in base units: 1e-6 for "us".
  std::string unit;

  /// `number` with this unit after it.
  [[nodiscard]] std::string with_unit(const std::string& number) const;
  /// Formats `measured`, which is in base units, in the unit that the bound was written in.
  [[nodiscard]] std::string show(double measured) const;
  /// The same bound, in another unit if `measured` would be hard to read in its own.
  [[nodiscard]] Bound suited_to(double measured, std::string_view base_unit) const;
};

/// Parses a bound such as "1.5 us", "180 Gbit/s" or "80%". Throws `UsageError` if its unit does not
/// suit a metric in `base_unit`.
Bound parse_bound(std::string_view text, std::string_view base_unit);

/// What a name or a param must be, as lower-case text, for a clause to cover a row.
struct Selector {
  std::string wanted;
  std::string if_absent{};     ///< The value assumed for a row that lacks the param.
  bool chosen_by_run = false;  ///< A row that lacks the param is matched by its `resolved`.
  bool picks_ranks = false;    ///< See `Axis::picks_ranks`.
  std::string fault{};         ///< Why the axis rejects this value. Reported if no row matches.
};

/// One item of a list such as "8, 1K:1M, >=1G".
struct Range {
  std::string text;
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  bool has_two_ends = false;  ///< It is written with a colon, so rows must reach both.

  [[nodiscard]] bool holds(std::uint64_t number) const { return low <= number && number <= high; }
};
using Ranges = std::vector<Range>;

struct Clause {
  std::string file{};
  int line = 0;
  std::string name{};  ///< As written, or else made from what the clause selects.

  // The clause covers a row that matches every one of these that is given.
  std::optional<std::string> job{};
  std::optional<std::string> variant{};
  std::map<std::string, Selector> selects{};
  std::map<std::string, Ranges> counts{};  ///< Keyed by bytes, ranks, hosts or ranks_per_host.
  std::optional<bool> across_hosts{};
  std::string selection{};  ///< The selection as text, such as "test latency, bytes 8".

  std::string metric{};
  std::string base_unit{};
  std::optional<Bound> min{};
  std::optional<Bound> max{};
  double tolerance = 0;  ///< A figure may lie beyond a bound by this share of it.
  bool needs_verified = false;
  double weight = 1;  ///< Its share in a subject's score, beside the other clauses' weights.

  /// The bounds, widened by the tolerance. An end without a bound is infinite.
  [[nodiscard]] Interval allowed() const;
  /// The bound whose unit reports use: `min` if there is one, or else `max`.
  [[nodiscard]] Bound written() const { return min ? *min : max.value_or(Bound{}); }
};

/// Reads the clauses under `[[limit]]`. They may name metrics and params of the registry's tests,
/// or of the rows in `jobs`. Throws `UsageError`.
std::vector<Clause> read_clauses(const TomlValue& limit, const Registry& registry,
                                 std::span<const Launches> jobs);

}  // namespace wirelap
