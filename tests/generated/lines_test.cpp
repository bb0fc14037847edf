// Runs generated command lines. `./dev lines COUNT FIRST_SEED` chooses how many, and which.

#include "generated/lines.hpp"

#include <iostream>
#include <wirelap/standard.hpp>

#include "job/host.hpp"
#include "support/process.hpp"

namespace wirelap::test {
namespace {

/// Returns what is wrong with a row, or an empty string.
std::string fault_of(const json& row) {
  if (row["status"] == "skipped") return row["reason"] == "" ? "skipped without a reason" : "";
  if (row["status"] == "failed") return row["reason"];
  if (row["verified"] == false || (!row["bytes"].is_null() && row["verified"] != true))
    return "not verified";
  const json time = row["metrics"].value("time", json{{"value", 1}})["value"];  // Fits lack it.
  return time.is_number() && time > 0 ? "" : "a time of " + time.dump();
}

/// Runs `line`, and returns "verified", "skipped", or what went wrong.
std::string outcome_of(const std::string& line) {
  const Sandbox box;
  const Outcome outcome =
      box.run("timeout 200 wirelap run " + line + " --timeout 10s --quiet -o r.json");
  const json results = json::parse(box.read("r.json"), nullptr, false);
  if (results.is_discarded() || results["complete"] != true)
    return "exit code " + std::to_string(outcome.code) + ": " + outcome.err;
  bool any_ok = false;
  for (const json& row : results["results"]) {
    if (std::string fault = fault_of(row); !fault.empty()) return fault;
    any_ok = any_ok || row["status"] == "ok";
  }
  if (outcome.code != (any_ok ? 0 : 1)) return "exit code " + std::to_string(outcome.code);
  return any_ok ? "verified" : "skipped";
}

}  // namespace

TEST_CASE("every valid command line ends verified, or skipped with a reason") {
  const Registry registry = standard_registry();
  const int count = environment_number("WIRELAP_LINES").value_or(48);
  const int first = environment_number("WIRELAP_SEED").value_or(1);
  std::map<std::string, int> outcomes;
  for (int seed = first; seed < first + count; ++seed) {
    const std::string line = generated_line(registry, static_cast<unsigned>(seed));
    const std::string outcome = outcome_of(line);
    std::cout << seed << ": wirelap run " << line << ": " << outcome << '\n' << std::flush;
    ++outcomes[outcome];
  }
  const int faults = count - outcomes["verified"] - outcomes["skipped"];
  std::cout << count << " lines: " << outcomes["verified"] << " verified, " << outcomes["skipped"]
            << " skipped, " << faults << " faults\n";
  CHECK(faults == 0);
  // Skips alone must not pass, except among the few lines that are run to reproduce a fault.
  CHECK(outcomes["verified"] >= count / 10);
}

}  // namespace wirelap::test
