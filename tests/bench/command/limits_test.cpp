#include "support/process.hpp"

namespace wirelap::test {
namespace {

/// `before`, a number from 1 to `count`, and `after`, for each such number.
std::string numbered(int count, const std::string& before, const std::string& after) {
  std::string text;
  for (int number = 1; number <= count; ++number) text += before + std::to_string(number) + after;
  return text;
}

std::string list_to(int last) { return numbered(last - 1, "", ",") + std::to_string(last); }

void check_limit(const std::string& command, const std::string& file, const std::string& limit) {
  const Sandbox box;
  box.write("f.toml", file);
  check_refusal("bash -c \"ulimit -v 4000000; exec wirelap " + command + "\"", limit, box);
  CHECK(!std::filesystem::exists(box.path() / "out"));
}

}  // namespace

TEST_CASE("a limits file with a huge list is refused with the limit", "[run]") {
  const std::string clause = "[[limit]]\nmetric = 'time'\nmax = '1 s'\n";
  for (const auto& [file, limit] : std::vector<std::pair<std::string, std::string>>{
           {clause + "bytes = [" + list_to(100'000) + "]",
            "line 4: 'bytes' has 100000 entries, over the limit of 1000"},
           {clause + "bytes = '" + list_to(100'000) + "'", "over the limit of 1000 bytes"},
           {clause + "bytes = [" + numbered(900, "'" + list_to(200) + ",", "',") + "]",
            "the list is over the limit of 1000 bytes"},
           {numbered(20'000, clause + "bytes = ", "\n"), "'limit' has 20000 entries"}}) {
    check_limit("check $SOURCE/tests/formats/results/latency.json --limits f.toml", file, limit);
  }
}

TEST_CASE("a campaign whose lists or variables multiply is refused with the limit", "[campaign]") {
  const auto job = [](const std::string& run) {
    return "[[job]]\nname = 'a'\nrun = '" + run + "'\n";
  };
  const std::string variable = "[variables]\nx = '" + std::string(90'000, 'y') + "'\n";
  const std::string variants = numbered(1000, "[[variant]]\nname = 'v", "'\n");
  const auto env = [](int count) { return "[job.env]\n" + numbered(count, "A", " = '{x}'\n"); };
  for (const auto& [file, limit] : std::vector<std::pair<std::string, std::string>>{
           {variable + job(numbered(900, "{x}", " ")),
            "line 5: with its variables, the text is over"},
           {job(numbered(100'000, "", " ")), "over the limit of 1000 words"},
           {variable + job("latency") + env(50'000), "'env' has 50000 entries"},
           {variable + job("latency") + env(900), "over the limit of 16 MiB"},
           {variable + job("latency") + env(100) + variants, "over the limit of 16 MiB"},
           {"launches = 9999\n" + job("latency") + variants,
            "launches are over the limit of 100000"},
           {job("latency --sizes " + list_to(15'000)),
            "line 3: --sizes: the list is over the limit"},
           {job("latency --sizes 1" + numbered(8000, ",", ":1T")), "over the limit of 10000 sizes"},
           {job("latency --cpus 0" + numbered(5000, ",", "-1000000")), "10000 processors"},
           {job("latency --backend mpi" + numbered(5000, ",ofi:p", "")), "limit of 100 back ends"},
           {job("flood --sizes " + list_to(3000) + " --window " + list_to(3000)) +
                "launcher = 'srun -n 2'",
            "line 3: the plan is over the limit of 200000 cases"},
           {job("model --pairs 0:1" + numbered(999, "/0:", "")) + "launcher = 'srun -n 1000'",
            "over the limit of 200000 cases"},
           {job("latency") + variants, "over the limit of 200000 cases"}}) {
    check_limit("campaign f.toml --output-dir out", file, limit);
  }
}

}  // namespace wirelap::test
