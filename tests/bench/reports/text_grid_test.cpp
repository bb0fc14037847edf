#include "reports/text_grid.hpp"

#include "base/words.hpp"
#include "support/catch.hpp"

namespace wirelap::test {

TEST_CASE("a group of columns that is wider than the page continues under its labels") {
  Grid grid{"", {{.heading = "bytes", .cells = {"4K"}}}};
  for (const char letter : std::string("abcde"))
    grid.columns.push_back({"mpi", "time", {std::string(20, letter)}});
  const std::vector<std::string> lines = split(to_text(grid), '\n');
  for (const std::string& line : lines) CHECK(line.size() <= page_width);
  CHECK(lines.at(2).ends_with(std::string(20, 'd')));
  CHECK(lines.at(3) == "mpi");
  CHECK(lines.at(5) == "4K  " + std::string(20, 'e'));
}

}  // namespace wirelap::test
