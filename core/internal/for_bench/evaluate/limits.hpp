#pragma once

#include <optional>
#include <string>
#include <vector>
#include <wirelap/measure/registry.hpp>
#include <wirelap/results/results.hpp>

#include "present/grid.hpp"

namespace wirelap {

inline constexpr std::uintmax_t largest_limits_file = std::uintmax_t{1} << 20;

struct Bound {
  double value = 0;  ///< In the metric's base unit.
  double scale = 1;  ///< Of the unit that it was written in.
  std::string unit;

  /// In the unit that the bound was written in.
  [[nodiscard]] std::string show(double measured) const;
  /// The same bound, in another unit if `measured` would be hard to read in its own.
  [[nodiscard]] Bound suited_to(double measured, std::string_view base_unit) const;
};

/// "1.5 us", "180 Gbit/s", "20 M/s" or "80%", for a metric in `base_unit`. Throws `UsageError`.
Bound parse_bound(std::string_view text, std::string_view base_unit);

/// What a part of a row's key must be, as lower-case text, for a rule to cover the row.
struct Selector {
  std::string wanted;
  std::string if_absent{};     ///< What a param is where the row leaves it out.
  bool chosen_by_run = false;  ///< The row's `resolved` says that instead.
  std::string
      fault{};  ///< Why the option would not take this value, for a rule that matches nothing.
};

struct Rule {
  std::string file{};
  int line = 0;
  std::map<std::string, Selector> selects{};
  std::string metric{};
  std::optional<Bound> min{};
  std::optional<Bound> max{};
};

/// `results` tell of metrics and params that the registry's tests do not have. Throws `UsageError`.
std::vector<Rule> parse_limits(const std::string& text, const std::string& name,
                               const Registry& registry, const Results& results);

struct RowCheck {
  const Row* row;
  bool passes;
  bool borderline;          ///< Its interval straddles a bound.
  std::string shortfall{};  ///< How the run fell short of what the row's key asks, if it did.
};

struct RuleCheck {
  Rule rule;
  std::vector<RowCheck> rows;
  [[nodiscard]] bool passes() const;
};

struct Acceptance {
  const Results* results;
  std::vector<RuleCheck> rules;
  [[nodiscard]] bool passes() const;
};

Acceptance check_limits(const Results& results, const std::vector<Rule>& rules);
Assessment assessment_of(const Acceptance& acceptance);
std::string write_json(const Acceptance& acceptance);

}  // namespace wirelap
