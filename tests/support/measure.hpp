#pragma once

#include <wirelap/plan/registry.hpp>

namespace wirelap::test {

// For `--op`, with those that it takes only by name.
inline constexpr const char* every_collective = "collectives,alltoallw,reduce-scatterv";
inline constexpr const char* every_operation = "all,alltoallw,reduce-scatterv";

/// This rank's rows of `wirelap run TEST OPTIONS`, in a job that is running already.
std::vector<Row> measure(const Registry& registry, Job& job, const std::string& test,
                         const Settings::Text& options);

/// The standard tests, without kernels or back ends.
const Registry& standard_tests();

/// The facts that core and those tests list.
std::span<const AnyFact> standard_facts();

/// `options`, with as little sampling as will do, unless they say otherwise.
Settings::Text briefly(Settings::Text options);

/// A line for each row that is not ok, or whose data was not checked although it has some.
std::string faults_of(std::span<const Row> rows);

/// Drops the rows that were skipped for a reason that holds one of `phrases`.
void drop_skips(std::vector<Row>& rows, const std::vector<std::string>& phrases);

/// The one row whose key's text holds every one of `words`. Throws if there is not exactly one.
const Row& only(std::span<const Row> rows, const std::vector<std::string>& words = {});

/// NaN where the metric is missing or null.
double value(const Row& row, const std::string& metric);

}  // namespace wirelap::test
