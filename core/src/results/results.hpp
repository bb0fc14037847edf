#pragma once

#include <map>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>
#include <wirelap/results/row.hpp>

namespace wirelap {

/// The key in `resolved` that tells whether a row met `--precision`, and the start of the warning
/// of a row that did not.
inline constexpr const char* precision_met = "precision_met";
inline constexpr std::string_view missed_precision = "missed the wanted precision";

/// What a vendor needs to reproduce a run.
struct Context {
  Fields run;  ///< command, label, date, version, commit, compiler, build.
  Fields libraries;
  std::map<std::string, Fields> backends;
  std::vector<Place> ranks;
  ClockQuality clock;
  Fields environment;  ///< Tuning variables of MPI, libfabric and UCX, and no others.
};

struct Results {
  Context context{};
  std::vector<Row> rows{};
  bool complete = false;
  std::string name{};                  ///< For a report of several runs.
  std::vector<Context> merged_from{};  ///< Where this is several runs side by side.

  [[nodiscard]] std::span<const Context> contexts() const {
    return merged_from.empty() ? std::span(&context, 1) : std::span(merged_from);
  }
};

/// The units of the standard tests' metrics.
const std::map<std::string, std::string>& metric_units();
std::optional<std::string> unit_of_metric(const std::string& name);
/// What each param means where it is absent; empty where that is no one value.
const Fields& param_defaults();

/// This build's version, commit, compiler and build type.
Fields build_facts();
/// What about this build spoils a measurement.
std::vector<std::string> build_warnings();

/// The variables among `variables` ("NAME=value", ending in null) that tune a library.
Fields tuning_variables(const char* const* variables);

/// The context of a run on rank 0, before any back end has been opened.
Context make_context(const Job& job, const std::vector<std::string>& command,
                     const std::string& label);

}  // namespace wirelap
