#pragma once

// Runs wirelap's tests inside the test program, and picks rows and metrics from the results.

#include <wirelap/plan/registry.hpp>

namespace wirelap::test {

// Values for `--op`. They add the operations that "collectives" and "all" leave out.
inline constexpr const char* every_collective = "collectives,alltoallw,reduce-scatterv";
inline constexpr const char* every_operation = "all,alltoallw,reduce-scatterv";

/// This rank's rows of `wirelap run TEST OPTIONS`, in a job that is running already.
std::vector<Row> measure(const Registry& registry, Job& job, const std::string& test,
                         const Settings::Text& options);

/// The standard tests, without kernels or back ends.
const Registry& standard_tests();

/// Adds very small counts of samples, iterations and warm-up, where `options` does not set them.
Settings::Text briefly(Settings::Text options);

/// Returns a line for each row that did not run or has unverified data, or "no rows" for none.
std::string faults_of(std::span<const Row> rows);

/// Drops the rows that were skipped for a reason that holds one of `phrases`.
void drop_skips(std::vector<Row>& rows, const std::vector<std::string>& phrases);

/// The one row whose key's text holds every one of `words`. Throws if there is not exactly one.
const Row& only(std::span<const Row> rows, const std::vector<std::string>& words = {});

/// Returns the metric's value, or NaN if it is missing or null.
double value(const Row& row, const std::string& metric);

}  // namespace wirelap::test
