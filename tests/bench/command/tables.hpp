#pragma once

// For the tests of the front ends, whose layouts are fixed and whose figures are not.

#include <regex>
#include <sstream>

#include "support/process.hpp"

namespace wirelap::test {

/// `text` with each figure of two decimals as an x at its right end.
inline std::string without_figures(std::string text) {
  const std::regex figure(R"(\d+\.\d\d\b)");
  const std::string whole = text;
  for (std::sregex_iterator next(whole.begin(), whole.end(), figure), end; next != end; ++next) {
    const auto length = static_cast<std::size_t>(next->length());
    text.replace(static_cast<std::size_t>(next->position()), length,
                 std::string(length - 1, ' ') + "x");
  }
  return text;
}

/// The numbers in the last line that starts with one.
inline std::vector<double> last_numbers(const std::string& text) {
  std::vector<double> last;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    const std::vector<double> own(std::istream_iterator<double>(words), {});
    if (!own.empty()) last = own;
  }
  return last;
}

/// Runs a front end, reads what it printed as a log, and holds that against what it saved.
inline void check_read_back(const Sandbox& box, const std::string& command,
                            const std::string& more = "") {
  CAPTURE(command);
  box.output_of(command + " -o own.json >own.log");
  box.output_of("wirelap report own.log -o read.json " + more);
  const json own = box.read_json("own.json")["results"];
  const json read = box.read_json("read.json")["results"];
  REQUIRE(read.size() == own.size());
  for (std::size_t index = 0; index < own.size(); ++index) {
    for (const char* key : {"test", "op", "backend", "mode", "bytes", "ranks", "params"})
      CHECK(read[index][key] == own[index][key]);
    // The overlap's means are not made in the same order.
    if (own[index]["test"] == "overlap") continue;
    const json& metrics = read[index]["metrics"];
    const char* name = metrics.contains("rank_mean_time") ? "rank_mean_time" : "time";
    CHECK(metrics.at(name)["value"].get<double>() ==
          Approx(own[index]["metrics"][name]["mean"].get<double>()).margin(0.006e-6).epsilon(0.01));
  }
}

}  // namespace wirelap::test
