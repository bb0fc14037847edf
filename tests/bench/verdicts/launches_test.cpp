#include "verdicts/launches.hpp"

#include "reports/formats.hpp"
#include "support/catch.hpp"
#include "support/launches.hpp"
#include "verdicts/warnings.hpp"

namespace wirelap::test {

TEST_CASE("a folder's median needs the case in every launch") {
  std::vector<Results> all;
  for (const double time : {3.0, 1.0, 9.0})
    all.push_back(
        {.rows = {timed_row("mpi", 8, time), timed_row("mpi", 16, time)}, .complete = true});
  all[1].rows.pop_back();
  all[0].rows[0].resolved["slow"] = true;
  const Results median = median_of(all);
  CHECK(value(median.rows.at(0), "time") == 3);
  CHECK(text_of(median.rows.at(0).resolved, "slow") == "false");
  CHECK(median.rows.at(1).reason == "only 2 of 3 launches have this case");
}

TEST_CASE("short runs with equal figures stay in the median, and make it no firmer") {
  std::vector<Results> all;
  for (const double time : {1.01e-6, 1.01e-6, 1.01e-6, 1.01e-6, 1.03e-6, 1.05e-6})
    all.push_back({.rows = {timed_row("mpi", 8, time)}, .complete = true});
  const Launches job = with_damage(job_of(all));
  CHECK(job.damage.empty());
  const Judged met({job}, "[[limit]]\nmetric = 'time'\nmax = '1.1 us'");
  CHECK(met.first().rows.at(0).value == 1.01e-6);
  CHECK_THAT(write_table(assessments_of(met.result)),
             says("PASS: 1 of 1 clause met; provisional, from 3 launches"));
  CHECK_THAT(write_table(assessments_of(
                 Judged({job}, "[[limit]]\nmetric = 'time'\nmax = '1.02 us'").result)),
             says("met only by repeats") && says("MISS: 1 of 1"));
}

TEST_CASE("a launch's load and unsteadiness are no difference of set-up") {
  std::vector<Results> all(3, {.rows = {timed_row("mpi", 8, 1e-6)}, .complete = true});
  all[0].context.run = {{"load_average", 0.1}, {"unsteady", "the machine was unsteady at 3 s"}};
  all[1].context.run = {{"load_average", 0.3}, {"unsteady", "the machine was unsteady at 7 s"}};
  all[2].context.run = {{"load_average", 9.0}};
  all[1].rows = {timed_row("mpi", 8, 2e-6)};
  all[2].rows = {timed_row("mpi", 8, 3e-6)};
  all[0].rows[0].resolved = {{"unsteady", true}, {"span", 0.1}, {"passes", 8}};
  const Results median = median_of(all);
  CHECK(median.rows[0].resolved == Fields{{"passes", 8}});
  for (const auto& warnings : {texts_of(warnings_of(median)), warnings_of(job_of(all))}) {
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0], says("unsteady in 2 of 3 launches"));
  }
  const auto differences = [&](std::size_t base, std::size_t next) {
    return Compared(job_of({all[base]}), job_of({all[next]}))->differences;
  };
  CHECK(differences(0, 1).empty());
  CHECK(differences(0, 2) == std::vector<std::string>{"load_average: 0.1 -> 9"});
}

TEST_CASE("a median of launches with different contexts says so, and claims neither") {
  std::vector<Results> all(2, {.rows = {timed_row("mpi", 8, 1e-6)}, .complete = true});
  all[0].context.backends["mpi"] = {{"transport", "vader"}, {"one_sided", "osc sm"}};
  all[1].context.backends["mpi"] = {{"transport", "vader"}, {"one_sided", "unknown"}};
  all[0].context.run = {{"date", "Monday"}, {"command", "wirelap run -o 1.json"}};
  all[1].context.run = {{"date", "Tuesday"}, {"command", "wirelap run -o 2.json"}};
  CHECK(warnings_of(median_of(all)).empty());
  all[1].context.backends["mpi"]["transport"] = "tcp";
  all[1].context.environment["OMPI_MCA_btl"] = "self,tcp";
  const Results median = median_of(all);
  CHECK(text_of(median.context.backends.at("mpi"), "transport") == "vader | tcp");
  CHECK_THAT(warnings_of(median).at(0),
             says("OMPI_MCA_btl: unset | self,tcp") && says("mpi transport: vader | tcp"));
  CHECK_THAT(Compared(all, all)->warnings.at(0), says("base: the launches' contexts differ"));
}

}  // namespace wirelap::test
