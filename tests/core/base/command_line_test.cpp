#include "base/command_line.hpp"

#include <random>

#include "support/catch.hpp"

namespace wirelap::test {

TEST_CASE("a command is cut at blanks outside quotes, and nothing in it is expanded") {
  using Words = std::vector<std::string>;
  CHECK(split_command(" srun\t-J 'a b' \"c \\\" d\" e\\ f '' $HOME;*\n") ==
        Words{"srun", "-J", "a b", "c \" d", "e f", "", "$HOME;*"});
  CHECK(split_command("-N\u00a0"
                      "2") == Words{"-N", "2"});
  CHECK_THROWS_WITH(split_command("a 'b"), says("never closed"));
  std::mt19937 random(3);
  constexpr std::string_view signs = "a '\"\\$\n=";
  for (int trial = 0; trial < 500; ++trial) {
    Words words(random() % 4);
    for (std::string& word : words) {
      for (auto left = random() % 5; left > 0; --left) word += signs[random() % signs.size()];
    }
    REQUIRE(split_command(shell_line(words)) == words);
  }
}

}  // namespace wirelap::test
