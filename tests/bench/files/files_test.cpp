#include "files/read.hpp"
#include "files/write.hpp"
#include "reports/formats.hpp"
#include "support/catch.hpp"
#include "support/measure.hpp"

namespace wirelap::test {
namespace {

std::string fixture() {
  return read_file(WIRELAP_SOURCE "/tests/formats/results-v1.json", largest_results_file);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  REQUIRE(text.find(from) != std::string::npos);
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace

TEST_CASE("a results file of version 1 opens whole, however it was saved") {
  const std::string clean = fixture();
  CHECK(write_json(parse_results(clean, "r.json", metric_units(standard_tests()))) == clean);
  for (const std::string& text :
       {"\xef\xbb\xbf" + replaced(clean, "\n", "\r\n"),
        replaced(replaced(clean, "\"test\":\"latency\"", "\"Test\" : \"LATENCY\""),
                 "\"nonblocking\"", "\"NonBlocking\"")}) {
    CHECK(write_json(parse_results(text, "r.json", metric_units(standard_tests()))) == clean);
  }
}

TEST_CASE("a bad results file is refused with its place") {
  const std::string clean = fixture();
  const auto refusal = [](const std::string& text, const std::string& wanted) {
    CHECK_THROWS_WITH(parse_results(text, "r.json", metric_units(standard_tests())),
                      says("r.json") && says(wanted));
  };
  refusal(clean.substr(0, clean.size() / 2), "line");
  refusal("", "JSON");
  refusal("[1]", "expected an object");
  refusal(replaced(clean, "\"version\": 1", "\"version\": 2, \"novelty\": 1"), "format version 2");
  refusal(replaced(clean, "\"metrics\"", "\"metrcs\""),
          "at results[0]: unknown key 'metrcs'; did you mean 'metrics'?");
  refusal(replaced(clean, "\"unit\":\"s\"", "\"unit\":\"B/s\""), "wrong unit");
  refusal(replaced(clean, "\"ranks\":4", "\"ranks\":-4"), "results[0].ranks");
  refusal(std::string(1'000'000, '['), "nested");
  refusal("\n\n" + std::string(33, '[') + "1" + std::string(33, ']'),
          "line 3: nested more than 32");
  refusal(std::string(32, '[') + "1" + std::string(32, ']'), "expected an object");
  refusal("{\n\"version\": 100000000000000000000\n}", "line 2: a whole number has over 64 bits");
  refusal(replaced(clean, "\"version\": 1", "\"version\": NaN"), "line 3");
  refusal(replaced(clean, "\"ranks\":4", "\"ranks\":4.0"), "in range, and found 4.0");
  refusal(replaced(clean, "latency", "late\xff"), "UTF-8");
  CHECK_THROWS_WITH(read_file("/dev/zero", 1 << 20), says("over the limit"));
}

}  // namespace wirelap::test
