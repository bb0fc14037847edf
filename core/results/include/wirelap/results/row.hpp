#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>
#include <wirelap/mode.hpp>
#include <wirelap/reason.hpp>
#include <wirelap/results/fields.hpp>
#include <wirelap/results/warning.hpp>

namespace wirelap {

/// What identifies a case, in a plan and in results.
struct CaseKey {
  std::string test{};
  std::string op{};
  std::string backend{};
  Mode mode = Mode::blocking;
  std::optional<std::uint64_t> bytes{};
  int ranks = 0;  ///< 0 if an imported log does not give the count.
  /// Options that change what is measured, by flag name. A default is left out.
  Fields params{};

  /// The test, operation, back end, mode, size and params, in a line.
  [[nodiscard]] std::string text() const;
  /// `text` and the number of ranks, which together are unique to a case.
  [[nodiscard]] std::string text_with_ranks() const;
  friend bool operator==(const CaseKey&, const CaseKey&) = default;
};

/// A back end's name without its provider: "FAMILY" for "FAMILY:PROVIDER".
std::string family_of(std::string_view backend);

struct Interval {
  double low = 0;
  double high = 0;
};

enum class Better : unsigned char { lower, higher, neither };

/// A figure with its unit, which is "s", "s/B", "B/s", "1/s" or "1".
struct Metric {
  std::string unit = "1";
  Better better = Better::neither;
  std::optional<double> value{};
  std::optional<Interval> ci{};  ///< The 95% confidence interval.
  std::optional<double> mean{};

  /// The distance from the value to the further end of its interval, as a share of the value.
  [[nodiscard]] std::optional<double> relative_error() const;
};

using Metrics = std::map<std::string, Metric, std::less<>>;

struct RankMetrics {
  int rank = 0;
  Metrics metrics{};
  std::vector<double> samples{};  ///< Filled only if the group asks for it, and never saved.
};

enum class Status : unsigned char { ok, skipped, failed };

std::string_view name_of(Status status);

struct Row {
  CaseKey key{};
  Fields resolved{};  ///< The facts that the run found out. They do not identify the row.
  Status status = Status::ok;
  Reason reason{};
  std::optional<bool> verified{};
  std::vector<Warning> warnings{};
  Metrics metrics{};
  std::vector<double> samples{};  ///< The values behind `time`.
  std::vector<RankMetrics> per_rank{};

  /// Null where the row has no such metric.
  [[nodiscard]] const Metric* metric(std::string_view name) const;
  [[nodiscard]] std::optional<double> value(std::string_view name) const;
  [[nodiscard]] bool has_wrong_data() const {
    return status == Status::failed && verified == false;
  }
  [[nodiscard]] bool is_unverified() const { return status == Status::ok && verified == false; }
};

}  // namespace wirelap
