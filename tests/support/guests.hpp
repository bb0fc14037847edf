#pragma once

// Runs launches in the guests that have Soft-RoCE, and reads the files that they leave.

#include <cmath>
#include <set>

#include "support/hosts.hpp"

namespace wirelap::test {

inline const std::string fewest_steps = " --samples 1 --passes 1 --iterations 1 --warmup 0";

/// Runs `script`, in which `keep NAME COMMAND...` saves the command's results as NAME.json, and its
/// output and exit code as NAME.txt.
inline void run_in_guests(const Sandbox& box, const std::string& script,
                          const std::string& stack = "") {
  const Outcome outcome = among_guests(
      box,
      "keep() { local code=0; \"${@:2}\" --summary -o $1.json >$1.txt 2>&1 || code=$?; "
      "echo \"exit code $code\" >>$1.txt; }\n" +
          script,
      stack);
  CAPTURE(outcome.out, outcome.err);
  REQUIRE(outcome.code == 0);
}

/// The rows of a launch that succeeded. Each is verified, or skipped for what the library lacks.
inline json sound_rows(const Sandbox& box, const std::string& name) {
  CAPTURE(name);
  REQUIRE_THAT(box.read(name + ".txt"), says("exit code 0"));
  json rows = box.read_json(name + ".json")["results"];
  for (const json& row : rows) {
    CAPTURE(row);
    if (row["status"] == "skipped") {
      CHECK_THAT(row["reason"].get<std::string>(),
                 says("no partitioned sends") || says("no whole number") ||
                     says("back end has no") || says("UCX has atomics only") ||
                     says("at most 8388608 bytes"));
    } else if (!row["bytes"].is_null() && row["bytes"] != 0) {
      CHECK(row["verified"] == true);
    }
  }
  return rows;
}

inline std::set<json> values_at(const json& items, const char* pointer) {
  std::set<json> values;
  for (const json& item : items) values.insert(item.value(json::json_pointer(pointer), json()));
  return values;
}

/// The options of `run` that give the rows for `check_crossings`. A virtual machine may pause every
/// few seconds for as long as a crossing takes, which would often decide a median of three samples.
inline const std::string crossing_cases =
    " latency --op send,put,get --completion remote,local --sizes 8 --samples 7 --passes 1"
    " --iterations 1 --warmup 0 --no-verify";

/// Checks the latencies of send, put and get, with either completion, on a wire that delays by 100
/// ms.
inline void check_crossings(const json& delayed) {
  constexpr double one_way = 0.1;
  CHECK(delayed.size() == 8);
  for (const json& row : delayed) {
    CAPTURE(row["op"], row["mode"], row["params"]);
    const bool is_local = row["params"].value("completion", "") == "local";
    const int crossings = is_local ? 0 : row["op"] == "send" ? 1 : 2;
    // The emulation itself takes a few milliseconds, so the time is rounded.
    CHECK(std::lround(row["metrics"]["time"]["value"].get<double>() / one_way) == crossings);
    // A pause only adds time, so no sample may beat the wire.
    for (const double sample : row["samples"]) CHECK(sample > (crossings - 0.5) * one_way);
  }
}

}  // namespace wirelap::test
