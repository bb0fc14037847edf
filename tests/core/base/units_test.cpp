#include <random>
#include <wirelap/error.hpp>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "support/catch.hpp"

namespace wirelap::test {

TEST_CASE("sizes read as people write them") {
  CHECK(parse_size("0") == 0);
  CHECK(parse_size("4k") == 4096);
  CHECK(parse_size("1 MiB") == 1 << 20);
  CHECK(parse_size("2mb") == 2'000'000);
  CHECK(parse_size("3kB") == 3000);
  CHECK(parse_size("8G") == std::uint64_t{8} << 30);
  CHECK(parse_sizes("8,0:2,4K,2") == std::vector<Size>{{8}, {0, false}, {1, false}, {2}, {4096}});
  CHECK(parse_sizes("3:20") == std::vector<Size>{{3, false}, {6, false}, {12, false}});
  CHECK(parse_sizes("1:9223372036854775807").size() == 63);
}

TEST_CASE("a bad size is refused with its cause") {
  CHECK_THROWS_WITH(parse_size("-8"), says("negative"));
  CHECK_THROWS_WITH(parse_size("99999999999999999999"), says("too large"));
  CHECK_THROWS_WITH(parse_size("9000000T"), says("too large"));
  CHECK_THROWS_WITH(parse_sizes("4K:8"), says("ends below its start"));
  for (const char* text : {"", "K", "1.5K", "8X", "1:2:3", "8,", "1e3", "0x10"}) {
    CHECK_THROWS_WITH(parse_sizes(text), says("is not a size"));
  }
}

TEST_CASE("a size survives formatting, and a range doubles within its ends") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    const std::uint64_t bytes = (random() >> (24 + random() % 40)) << (random() % 22);
    REQUIRE(parse_size(format_size(bytes)) == bytes);
    REQUIRE(parse_size(lower_case(format_size(bytes))) == bytes);
    const std::uint64_t first = 1 + random() % (bytes + 1);
    const auto sizes = parse_sizes(format_size(first) + ":" + format_size(bytes + 1));
    REQUIRE(sizes.back().bytes == first << (sizes.size() - 1));
    REQUIRE(sizes.back().bytes <= bytes + 1);
    REQUIRE(2 * sizes.back().bytes > bytes + 1);
  }
}

TEST_CASE("a duration is its number times its unit") {
  const std::vector<std::pair<std::string, std::int64_t>> units{
      {"ns", 1},         {"us", 1000},         {" \u00b5s", 1000},
      {"MS", 1'000'000}, {"s", 1'000'000'000}, {"m", 60'000'000'000}};
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 5000; ++trial) {
    const auto& [unit, nanoseconds] = units[random() % units.size()];
    const auto number = static_cast<std::int64_t>(1 + random() % 10'000);
    REQUIRE(parse_duration(std::to_string(number) + unit).count() == number * nanoseconds);
  }
  CHECK(parse_duration("1.5h") == std::chrono::minutes(90));
  for (const char* text : {"", "30", "ms", "-1s", "0s", "nans", "infs", "1e30s", "5 parsecs"}) {
    CHECK_THROWS_AS(parse_duration(text), UsageError);
  }
}

TEST_CASE("random text is read or refused, and nothing else") {
  const std::string alphabet = "0123456789KMGiBsmu:,.-e% x";
  std::mt19937 random(3);
  int read = 0;
  int refused = 0;
  for (int trial = 0; trial < 10'000; ++trial) {
    std::string text(random() % 6, ' ');
    for (char& letter : text) letter = alphabet[random() % alphabet.size()];
    try {
      read += trial % 2 == 0 ? !parse_sizes(text).empty() : parse_duration(text).count() > 0;
    } catch (const UsageError& error) {
      REQUIRE_THAT(error.what(), says("'"));
      ++refused;
    }
  }
  CHECK(read > 200);
  CHECK(refused > 200);
}

TEST_CASE("figures are rounded to three digits") {
  CHECK(format_number(0.012345) == "0.0123");
  CHECK(format_number(9.996) == "10.0");
  CHECK(format_number(123456.7) == "123457");
  CHECK(format_seconds(3.12e-7) == "312 ns");
  CHECK(format_memory(1.5 * (1 << 30)) == "1.5 GiB");
}

TEST_CASE("an unknown word gets the nearest known one, or all") {
  const std::vector<std::string> known{"latency", "flood"};
  CHECK_THAT(unknown_word("test", "Latncy", known).what(), says("did you mean 'latency'"));
  CHECK_THAT(unknown_word("test", "zzzzzzz", known).what(), says("latency, flood"));
}

}  // namespace wirelap::test
