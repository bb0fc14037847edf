#include "support/measure.hpp"

#include <algorithm>
#include <cmath>
#include <wirelap/session.hpp>
#include <wirelap/suites/tests.hpp>

#include "plan/selection.hpp"

namespace wirelap::test {

std::vector<Row> measure(const Registry& registry, Job& job, const std::string& test,
                         const Settings::Text& options) {
  Session session(registry, job);
  return session.run(session.plan(make_spec(registry, {test}, options))).rows;
}

const Registry& standard_tests() {
  static const Registry registry = [] {
    Registry made;
    add_standard_tests(made);
    return made;
  }();
  return registry;
}

Settings::Text briefly(Settings::Text options) {
  options.insert({{"samples", "2"}, {"iterations", "3"}, {"warmup", "0"}});
  return options;
}

std::string faults_of(std::span<const Row> rows) {
  std::string faults = rows.empty() ? "no rows" : "";
  for (const Row& row : rows) {
    // On MPICH a row is skipped where ranks share cores, but its data is still checked.
    const bool ran = row.status == Status::ok || row.reason.code == ReasonCode::shared_core;
    if (!ran || (row.key.bytes && row.verified != true)) {
      faults += row.key.text() + ": " +
                (row.reason.empty() ? "not verified" : std::string(row.reason)) + "\n";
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
