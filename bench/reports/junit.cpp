#include "reports/junit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/escape.hpp"
#include "base/words.hpp"

namespace wirelap {

std::string write_junit(std::span<const JunitSuite> suites) {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const JunitSuite& suite : suites) {
    text += fmt::format(
        "<testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n<properties>\n",
        escaped(suite.name), suite.tests.size(),
        std::ranges::count(suite.tests, false, &JunitSuite::Test::passes));
    for (const auto& [name, value] : suite.properties)
      text += fmt::format("<property name=\"{}\" value=\"{}\"/>\n", escaped(name), escaped(value));
    text += "</properties>\n";
    for (const JunitSuite::Test& test : suite.tests) {
      const std::string outcome = escaped(test.outcome);
      text += fmt::format(
          "<testcase classname=\"{}\" name=\"{}\">{}<system-out>{}</system-out></testcase>\n",
          escaped(suite.class_name), escaped(test.name),
          test.passes ? "" : fmt::format("<failure message=\"{}\"/>", outcome), outcome);
    }
    text += fmt::format("<system-err>{}</system-err>\n</testsuite>\n",
                        escaped(join(suite.remarks, "\n")));
  }
  return text + "</testsuites>\n";
}

}  // namespace wirelap
