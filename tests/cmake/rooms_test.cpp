#include <algorithm>

#include "support/measure.hpp"
#include "support/process.hpp"

namespace wirelap::test {
namespace {

/// Whether a file of the library wirelap_NAME could include `header`.
bool sees(const std::string& library, const std::string& header) {
  const Sandbox box;
  box.write("probe.cpp", "#if !__has_include(<" + header + ">)\n#error\n#endif\n");
  for (const json& entry : box.read_json(WIRELAP_BUILD "/compile_commands.json")) {
    const std::string command = entry["command"];
    if (occurrences(command, "/wirelap_" + library + ".dir/") == 0) continue;
    return box.run(command.substr(0, command.find(" -o ")) + " -E probe.cpp").code == 0;
  }
  throw Error("there is no library " + library);
}

}  // namespace

TEST_CASE("each library sees the headers of the layers below it, and no others", "[layers]") {
  for (const auto& [header, wanted] :
       std::map<std::string, std::string>{{"wirelap/session.hpp", "core mpi ofi suites command "},
                                          {"text/words.hpp", "core mpi ofi suites command "},
                                          {"evaluate/limits.hpp", "core command "},
                                          {"measure/sampler.hpp", "core "},
                                          {"wirelap/suites/axes.hpp", "suites command "},
                                          {"patterns/plan.hpp", "suites "},
                                          {"wirelap/mpi/transport.hpp", "mpi "},
                                          {"wirelap/ofi/transport.hpp", "ofi "},
                                          {"cli/arguments.hpp", "command "}}) {
    std::string seeing;
    for (const std::string library : {"core", "mpi", "ofi", "suites", "command"})
      seeing += sees(library, header) ? library + " " : "";
    CAPTURE(header);
    CHECK(seeing == wanted);
  }
}

TEST_CASE("the build refuses a library's header, or a way round the include paths", "[layers]") {
  const auto passes = [](const std::string& file, const std::string& header) {
    const Sandbox box;
    box.write(file, "#include " + header + "\n");
    return box.run("cmake -DSOURCE=$PWD -P $SOURCE/cmake/layers.cmake").code == 0;
  };
  CHECK(passes("backends/ofi/src/a.cpp", "<rdma/fabric.h>"));
  CHECK(!passes("backends/mpi/src/a.cpp", "<rdma/fabric.h>"));
  CHECK(!passes("suites/tests/a/test.hpp", "<mpi.h>"));
  CHECK(!passes("bench/cli/a.cpp", "\"../../core/src/measure/sampler.hpp\""));
}

TEST_CASE("core names no test, no option of one, and no back end", "[layers]") {
  const auto files_with = [](const std::string& word, const char* folders) {
    return Sandbox().run("grep -rlE '(\"|--)" + word + "\"|--" + word + "\\b' " + folders).out;
  };
  std::vector<std::string> words{"mpi", "ofi", "vs_mpi"};
  for (const Test& test : standard_tests().tests()) {
    words.push_back(test.name);
    for (const AnyAxis& axis : test.axes) {
      const std::vector<AnyAxis> common =
          axes::with_sampling({axes::tail, axes::pages, axes::memory_kinds, axes::device});
      if (std::ranges::count(common, axis.name, &AnyAxis::name) == 0) words.push_back(axis.name);
    }
  }
  std::erase(words, "h");       // Also the unit of hours.
  std::erase(words, "rounds");  // Also a campaign's, which a comparison counts.
  CHECK(occurrences(files_with("rounds", "$SOURCE/core"), "\n") == 1);
  for (const std::string& word : words) {
    CAPTURE(word);
    CHECK(files_with(word, "$SOURCE/core/include $SOURCE/core/internal $SOURCE/core/src") == "");
  }
  CHECK(files_with("window", "$SOURCE/suites") != "");
}

}  // namespace wirelap::test
