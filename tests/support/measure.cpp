#include "support/measure.hpp"

#include <algorithm>
#include <cmath>

#include "measure/planner.hpp"
#include "measure/runner.hpp"

namespace wirelap::test {

std::vector<Row> measure(const Registry& registry, Job& job, const std::string& test,
                         const Options::Given& given) {
  const Options options(given);
  const auto tests = select_tests(registry, {&test, 1}, options);
  const auto backends =
      choose_backends(job, requested_backends(registry, options, true), options, job.placement());
  Runner runner(job, registry, backends);
  std::vector<Row> rows;
  const auto run = [&](const std::vector<Group>& plan) {
    for (const Group& group : plan)
      std::ranges::move(runner.measure(group), std::back_inserter(rows));
  };
  run(make_plan(registry, tests, options, job.placement(), backends));
  run(follow_up_plan(job, registry, tests, options, backends, rows));
  runner.close();
  if (job.rank() == 0) conclude_tests(registry, rows);
  return rows;
}

Options::Given briefly(Options::Given options) {
  options.insert({{"samples", "2"}, {"iterations", "3"}, {"warmup", "0"}});
  return options;
}

std::string faults_of(std::span<const Row> rows) {
  std::string faults = rows.empty() ? "no rows" : "";
  for (const Row& row : rows) {
    if (row.status != Status::ok || (row.key.bytes && row.verified != true)) {
      faults += row.key.text() + ": " + (row.reason.empty() ? "not verified" : row.reason) + "\n";
    }
  }
  return faults;
}

void drop_skips(std::vector<Row>& rows, const std::vector<std::string>& phrases) {
  for (const std::string& phrase : phrases) {
    std::erase_if(rows, [&](const Row& row) {
      return row.status == Status::skipped && row.reason.find(phrase) != std::string::npos;
    });
  }
}

const Row& only(std::span<const Row> rows, const std::vector<std::string>& words) {
  const auto matches = [&](const Row& row) {
    const std::string text = " " + row.key.text() + " ";
    return std::ranges::all_of(
        words, [&](auto& word) { return text.find(" " + word + " ") != std::string::npos; });
  };
  const auto count = std::ranges::count_if(rows, matches);
  if (count != 1) throw Error(std::to_string(count) + " rows match where one should");
  return *std::ranges::find_if(rows, matches);
}

double value(const Row& row, const std::string& metric) { return row.value(metric).value_or(NAN); }

}  // namespace wirelap::test
