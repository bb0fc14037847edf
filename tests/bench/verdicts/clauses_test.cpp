#include "verdicts/clauses.hpp"

#include "files/read.hpp"
#include "support/catch.hpp"
#include "support/launches.hpp"

namespace wirelap::test {

TEST_CASE("bounds read in the units that people write") {
  for (const auto& [text, unit, value] :
       std::vector<std::tuple<const char*, const char*, double>>{{"1.5 us", "s", 1.5e-6},
                                                                 {"1.5\u00b5s", "s", 1.5e-6},
                                                                 {" 2 MS ", "s", 2e-3},
                                                                 {"180 Gbit/s", "B/s", 22.5e9},
                                                                 {"8 Gb/s", "B/s", 1e9},
                                                                 {"8 GB/s", "B/s", 8e9},
                                                                 {"8 gB / s", "B/s", 8e9},
                                                                 {"8 GBIT/S", "B/s", 1e9},
                                                                 {"8Gbps", "B/s", 1e9},
                                                                 {"1 MiB/s", "B/s", 1048576},
                                                                 {"20 M/s", "1/s", 2e7},
                                                                 {"3 kmsg/s", "1/s", 3000},
                                                                 {"80 %", "1", 0.8},
                                                                 {"1.1", "1", 1.1}}) {
    CHECK(parse_bound(text, unit).value == exactly(value));
  }
  CHECK_THROWS_WITH(parse_bound("8 gb/s", "B/s"), says("bits or bytes"));
  for (const auto& [text, unit] : {std::pair{"8 GB/s", "s"},
                                   {"1.5", "s"},
                                   {"2 us", "B/s"},
                                   {"8 GB/s", "1/s"},
                                   {"1,5 us", "s"},
                                   {"2 500 us", "s"}}) {
    CHECK_THROWS_WITH(parse_bound(text, unit), says("does not suit"));
  }
}

TEST_CASE("a figure is shown in its bound's unit, unless that is hard to read") {
  const auto shown = [](const char* bound, const char* unit, double measured) {
    return parse_bound(bound, unit).suited_to(measured, unit).show(measured);
  };
  CHECK(shown("1 s", "s", 1.922e-7) == "192.2 ns");
  CHECK(shown("1.5 us", "s", 1.922e-7) == "0.1922 us");
  CHECK(shown("1 ns", "s", 2.5) == "2.500 s");
  CHECK(shown("1 B/s", "B/s", 12.5e9) == "12.50 GB/s");
  CHECK(shown("180 Gbit/s", "B/s", 12.5e9) == "100.0 Gbit/s");
  CHECK(shown("1 /s", "1/s", 2e7) == "20.00 M/s");
  CHECK(shown("80%", "1", 0.5) == "50.00%");
}

TEST_CASE("a bad limits file is refused with its place") {
  const auto refusal = [](const std::string& text, const std::string& wanted) {
    CHECK_THROWS_WITH(clauses_in(text), says(wanted));
  };
  refusal("[[limit]]\nmetric = 'time'\nmaxx = '1us'",
          "l.toml, line 3: unknown key 'maxx'; did you mean 'max'?");
  refusal("[[limit]]\nmetric = 'bandwith'\nmin = '1 GB/s'",
          "line 2: unknown metric 'bandwith'; did you mean 'bandwidth'?");
  refusal("[[limit]]\nmetric = 'time'\nmax = '1 GB/s'", "line 3: '1 GB/s' does not suit");
  refusal("[[limit]]\nmetric = 'time'\nmax = '1 u", "line 3: not valid TOML");
  refusal("[[limit]]\nmetric = 'time'", "line 1: a clause needs");
  refusal("[[limits]]", "did you mean 'limit'");
  refusal("[limit]\nmetric = 'time'", "with two brackets");
  refusal("a = " + std::string(100'000, '['), "line 1");
  std::string dotted;
  for (int depth = 0; depth < 100'000; ++depth) dotted += "a.";
  refusal(dotted + "a = 1", "nested");
  for (const auto& [line, why] : {std::pair{"bytes = '1M:1K'", "the range '1M:1K' ends below"},
                                  {"bytes = []", "the list is empty"},
                                  {"bytes = '8,192'", "'8,192' could be one number or a list"},
                                  {"hosts = '=>3'", "'=>3' is not a whole number"},
                                  {"tolerance = 5", "write the tolerance '5' as in"},
                                  {"tolerance = '-1%'", "write the tolerance"},
                                  {"verified = 'perhaps'", ""},
                                  {"name = ['a']", "expected one text"},
                                  {"MAX = '2 us'", "'max' is given twice"}})
    refusal(std::string("[[limit]]\nmetric = 'time'\nmax = '1 us'\n") + line,
            std::string("line 4: ") + why);
  CHECK(clauses_in("\xef\xbb\xbf[[Limit]]\r\nMetric = 'Time'\r\nmax = '1 us'\r\n").size() == 1);
  CHECK(clauses_in(read_file(WIRELAP_SOURCE "/docs/acceptance.toml", largest_toml_file)).size() ==
        5);
}

TEST_CASE("a program's own param keeps its name, though a key of limits has it too") {
  Results results{.rows = {timed_row("mpi", 8, 1e-6)}};
  results.rows[0].key.params = {{"name", "ring"}, {"tolerance", 3}};
  const Launches job = job_of({results});
  const Clause clause =
      clauses_in("[[limit]]\nname = 'ring'\ntolerance = 3\nmetric = 'time'\nmax = '1 s'", {&job, 1})
          .at(0);
  CHECK(clause.selects.size() == 2);
  CHECK(clause.tolerance == 0);
}

}  // namespace wirelap::test
