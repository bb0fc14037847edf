#pragma once

// JUnit's XML, which CI servers show as tests.

#include <span>
#include <string>
#include <vector>

#include "reports/assessment.hpp"

namespace wirelap {

struct JunitSuite {
  struct Test {
    std::string name;
    bool passes = false;
    std::string outcome;
  };

  std::string name;
  std::string class_name;
  NamedTexts properties;
  std::vector<std::string> remarks;
  std::vector<Test> tests{};
};

std::string write_junit(std::span<const JunitSuite> suites);

}  // namespace wirelap
