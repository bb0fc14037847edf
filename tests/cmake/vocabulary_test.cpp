#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <set>
#include <sstream>
#include <wirelap/plan/common_axes.hpp>

#include "support/catch.hpp"
#include "support/measure.hpp"

namespace wirelap::test {
namespace {

/// The files under `folders` that spell each word as a string, "word", or as an option, --word.
std::map<std::string, std::set<std::string>> files_by_word(
    const std::vector<std::string>& folders) {
  namespace fs = std::filesystem;
  const std::regex spelt(R"re("(\w[\w-]*)(?=")|--(\w[\w-]*))re");
  std::map<std::string, std::set<std::string>> files;
  for (const std::string& folder : folders) {
    for (const auto& entry : fs::recursive_directory_iterator(fs::path(WIRELAP_SOURCE) / folder)) {
      if (!entry.is_regular_file()) continue;
      std::ostringstream contents;
      contents << std::ifstream(entry.path()).rdbuf();
      const std::string text = contents.str();
      for (std::sregex_iterator next(text.begin(), text.end(), spelt), end; next != end; ++next)
        files[next->str(1) + next->str(2)].insert(entry.path().string());
    }
  }
  return files;
}

}  // namespace

TEST_CASE("core, verdicts and reports name no test, no option of one, and no back end") {
  const std::vector<AnyAxis> common =
      axes::with_sampling({axes::tail, axes::pages, axes::memory_kinds, axes::device});
  std::set<std::string> words{"vs_mpi"};
  for (const auto& folder : std::filesystem::directory_iterator(WIRELAP_SOURCE "/backends"))
    words.insert(folder.path().filename());
  for (const Test& test : standard_tests().tests()) {
    words.insert(test.name);
    for (const AnyAxis& axis : test.axes) {
      if (std::ranges::count(common, axis.name, &AnyAxis::name) == 0) words.insert(axis.name);
    }
  }
  words.erase("h");       // This is also the unit of hours.
  words.erase("rounds");  // A comparison counts a campaign's rounds, in one file.
  auto files = files_by_word({"core", "bench/verdicts", "bench/reports"});
  CHECK(files["rounds"].size() == 1);
  // Back ends report these two facts, so core declares them.
  for (const char* fact : {"algorithm", "completion"}) {
    CHECK(words.erase(fact) == 1);
    CHECK(files[fact] ==
          std::set<std::string>{WIRELAP_SOURCE "/core/results/include/wirelap/results/facts.hpp"});
  }
  // Two options share their names with a collective, with the time that samples cover, and with a
  // tag of HTML.
  for (const auto& [word, count] : {std::pair{"allreduce", 1U}, {"span", 2U}}) {
    CHECK(words.erase(word) == 1);
    CHECK(files[word].size() == count);
  }
  for (const std::string& word : words) {
    CAPTURE(word);
    CHECK(files[word] == std::set<std::string>());
  }
  CHECK(files_by_word({"suites/flood"}).contains("window"));
}

}  // namespace wirelap::test
