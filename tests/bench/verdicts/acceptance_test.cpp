#include "verdicts/acceptance.hpp"

#include "files/json.hpp"
#include "reports/scorecard.hpp"
#include "reports/verdicts.hpp"
#include "support/catch.hpp"
#include "support/launches.hpp"
#include "verdicts/launches.hpp"

namespace wirelap::test {
namespace {

const std::string a_clause_on_time = "[[limit]]\nmetric = 'time'\n";

/// The line's pointers must not be followed.
ScoreLine line_of_clause(const std::vector<Launches>& jobs, const std::string& clause) {
  return worst_lines(Judged(jobs, a_clause_on_time + clause).result).at(0);
}

std::string scorecard_for(std::vector<Launches> jobs, const std::string& clause) {
  for (Launches& job : jobs) find_damage(job);
  return write_table(assessments_of(Judged(jobs, a_clause_on_time + clause).result));
}

/// A launch with a rank for each letter of `hosts`: "aab" has two on host a, and one on host b.
Results launch_on(const std::string& hosts, Fields resolved = {}) {
  Results results{.rows = {timed_row("mpi", 8, 1e-6)}, .complete = true};
  results.rows[0].resolved = std::move(resolved);
  if (!hosts.empty()) results.rows[0].key.ranks = static_cast<int>(hosts.size());
  if (hosts.size() == 4) {
    const bool is_together = text_of(results.rows[0].resolved, "across_hosts") == "false";
    results.rows[0].resolved["pairs"] = is_together ? "0:1,2:3" : "0:2,1:3";
  }
  for (const char host : hosts) results.context.ranks.emplace_back().host = host;
  return results;
}

}  // namespace

TEST_CASE("a clause passes only if every row that it matches does") {
  Results results{.rows = {timed_row("mpi", 8, 1e-6), timed_row("ofi:shm", 8, 2e-6),
                           timed_row("mpi", 1024, 3e-6)},
                  .complete = true};
  results.rows[2].status = Status::skipped;
  const auto outcome = [&](const std::string& clause) {
    return line_of_clause({job_of({results})}, clause).verdict;
  };
  CHECK(outcome("bytes = 8\nmax = '2.5us'") == "PASS");
  CHECK(outcome("bytes = 8\nmax = '1.5us'") == "MISS");
  CHECK(outcome("Backend = 'OFI'\nMAX = '2000 ns'") == "PASS, borderline");
  CHECK(outcome("backend = 'ofi'\nmin = '2.01 us'") == "MISS, borderline");
  CHECK(outcome("bytes = 8\nmin = '2.01 us'") == "MISS");
  CHECK(outcome("bytes = '1K'\nmax = '1 s'") == "MISS");
  CHECK(outcome("op = 'put'\nmax = '1 s'") == "MISS");
  CHECK(outcome("bytes = 8\nparams.completion = 'remote'\nbidirectional = false\nmax = '1 s'") ==
        "PASS");
  CHECK(outcome("bytes = 8\nmemory = 'host'\nmax = '1 s'") == "PASS");
  CHECK(outcome("bytes = 8\nmemory = 'cuda'\nmax = '1 s'") == "MISS");
  results.rows[1].resolved = {{"algorithm", "portable"}, {"window", 64}};
  results.rows[1].key.params["work"] = "1000us";
  CHECK(outcome("algorithm = 'portable'\nwindow = 64\nwork = '1 ms'\nmin = '1.5us'") == "PASS");
  CHECK_THAT(scorecard_for({job_of({results})}, "max = '1 s'\nalign = 'junk'"),
             says("MISS") && says("(align: 'junk' is"));
  results.complete = false;
  CHECK_THAT(scorecard_for({job_of({results})}, "bytes = 8\nmax = '2.5us'"),
             says("MISS: the results are incomplete; 1 of 1 clause met"));
}

TEST_CASE("sizes are selected by a list, a range or a bound") {
  Results results{.complete = true};
  for (const std::uint64_t bytes : {8U, 1024U, 3000U, 1U << 20})
    results.rows.push_back(timed_row("mpi", bytes, 1e-6));
  const auto check = [&](const std::string& bytes) {
    return Judged({job_of({results})}, a_clause_on_time + "max = '1 s'\nbytes = " + bytes);
  };
  for (const auto& [bytes, rows] : {std::pair{"[8, '1M']", 2U},
                                    {"'8, 1K'", 2},
                                    {"'1K:1M'", 3},
                                    {"'>=1K'", 3},
                                    {"'> 1K'", 2},
                                    {"'<=1K'", 2},
                                    {"'<1K'", 1},
                                    {"['<9', '2K:4K']", 2}}) {
    CAPTURE(bytes);
    CHECK(check(bytes).first().rows.size() == rows);
  }
  for (const char* reached : {"[8, '1K:1M', '>=2K']", "'5:1500K'", "'1000:4000'", "'3000:4000'"})
    CHECK(check(reached).result.passes());
  for (const auto& [bytes, lacking] :
       {std::pair{"[8, '16K']", "16K"}, {"'1K:4M'", "4M"}, {"'4:1M'", "4"}, {"'1K:2M'", "2M"}}) {
    CHECK_THAT(check(bytes).first().gaps.at(0),
               says(std::string("has no row with bytes ") + lacking));
    CHECK(!check(bytes).result.passes());
  }
  // One back end's sizes do not make up for another's.
  results.rows.push_back(timed_row("ofi:shm", 8, 1e-6));
  CHECK_THAT(check("'8:1M'").first().gaps.at(0), says("ofi:shm"));
}

TEST_CASE("a list of ranks or hosts needs each member, and a range both ends") {
  const std::vector jobs{job_of({launch_on("ab")}, "two"), job_of({launch_on("abcd")}, "four")};
  for (const std::string key : {"ranks", "hosts"}) {
    for (const auto& [counts, verdict] : {std::pair{"[2, 4]", "PASS"},
                                          {"'2:4'", "PASS"},
                                          {"'>=3'", "PASS"},
                                          {"[2, 3, 4]", "MISS"},
                                          {"'2:6'", "MISS"},
                                          {"'3:4'", "MISS"}})
      CHECK(line_of_clause(jobs, "max = '1 s'\n" + key + " = " + counts).verdict == verdict);
  }
}

TEST_CASE("only the ranks that took part count") {
  const auto verdict = [](const std::string& hosts, const CaseKey& key, const std::string& where) {
    Results launch = launch_on(hosts);
    launch.rows[0].key = key;
    return line_of_clause({job_of({launch})}, "max = '1 s'\n" + where).verdict;
  };
  const auto key = [](const char* test, const char* op, Fields params) {
    return CaseKey{test, op, "mpi", Mode::blocking, 8, 4, std::move(params)};
  };
  for (const CaseKey& two : {key("latency", "send", {{"pairs", "0:1"}}),
                             key("latency", "allreduce", {{"groups", "first:2"}})}) {
    CHECK(verdict("abcd", two, "hosts = 4") == "MISS");
    CHECK(verdict("abcd", two, "ranks = 4") == "MISS");
    CHECK(verdict("abcd", two, "hosts = 2\nranks = 2") == "PASS");
  }
  const CaseKey halves = key("latency", "allreduce", {{"groups", "mod:2"}});
  CHECK(verdict("abcd", halves, "ranks = 4") == "MISS");
  CHECK(verdict("abcd", halves, "ranks = 2") == "PASS");
  CHECK(verdict("abcd", halves, "hosts = 4\ngroups = 'mod:2'") == "PASS");
  const CaseKey neighbours =
      key("stress", "exchange", {{"partners", "pairwise"}, {"no-shift", true}});
  CHECK(verdict("aabb", neighbours, "across_hosts = true") == "MISS");
  CHECK(verdict("abab", neighbours, "across_hosts = true") == "PASS");
}

TEST_CASE("a row that may be covered misses, whatever other rows pass") {
  CHECK(line_of_clause({job_of({launch_on("ab")}, "told"), job_of({launch_on("")}, "untold")},
                       "max = '1 s'\nhosts = 2")
            .margin == "hosts unknown");
  Results floods = launch_on("ab", {{"window", 64}});
  floods.rows[0].key.test = "flood";
  floods.rows.push_back(floods.rows[0]);
  floods.rows[1].key.op = "put";
  CHECK(line_of_clause({job_of({floods})}, "max = '1 s'\nwindow = 64").verdict == "PASS");
  floods.rows[1].resolved.clear();
  CHECK(line_of_clause({job_of({floods})}, "max = '1 s'\nwindow = 64").verdict == "MISS");
}

TEST_CASE("a clause for two hosts does not pass on one") {
  const auto verdict = [](const std::vector<Results>& launches, const std::string& where) {
    return line_of_clause({job_of(launches)}, "max = '1 s'\n" + where).verdict;
  };
  const Fields apart{{"across_hosts", true}};
  const Fields together{{"across_hosts", false}};
  for (const char* where :
       {"across_hosts = true", "hosts = 2", "hosts = '>=2'", "ranks_per_host = 1"}) {
    CAPTURE(where);
    CHECK(verdict({launch_on("ab", apart)}, where) == "PASS");
    CHECK(verdict({launch_on("ab")}, where) == "PASS");
    CHECK(verdict({launch_on("aa", together)}, where) == "MISS");
    CHECK(verdict({launch_on("aa")}, where) == "MISS");
    CHECK(verdict({launch_on("", apart)}, where) == "MISS");
    // One launch of three ran on a single host, which a median of the launches would hide.
    CHECK(verdict({launch_on("ab", apart), launch_on("aa", together), launch_on("ab", apart)},
                  where) == "MISS");
  }
  for (const char* where : {"across_hosts = true", "hosts = 2"}) {
    CHECK(verdict({launch_on("aabb", together)}, where) == "MISS");
    // The verdicts must be the same where the launches were saved as one median.
    const Results most = launch_on("aabb", apart);
    CHECK(verdict({median_of({most, most})}, where) == "PASS");
    CHECK(verdict({median_of({most, most, launch_on("aabb", together)})}, where) == "MISS");
    CHECK(verdict({median_of({launch_on("ab"), launch_on("aa")})}, where) == "MISS");
  }
  CHECK(verdict({launch_on("aabb", together)}, "hosts = 2\nacross_hosts = false") == "PASS");
  CHECK(verdict({launch_on("aa", together)}, "across_hosts = false") == "PASS");
  CHECK(verdict({launch_on("aab")}, "ranks_per_host = 2") == "MISS");
  CHECK_THAT(line_of_clause({job_of({launch_on("aa")})}, "max = '1 s'\nhosts = 2").note,
             says("had 2 ranks on 1 host"));
}

TEST_CASE("a clause for verified data does not pass on unverified rows") {
  std::vector<Results> launches(3, launch_on("ab"));
  const auto verdict = [&] {
    return line_of_clause({job_of(launches)}, "max = '1 s'\nverified = true").verdict;
  };
  CHECK(verdict() == "MISS");
  for (Results& launch : launches) launch.rows[0].verified = true;
  CHECK(verdict() == "PASS");
  launches[2].rows[0].verified = false;
  CHECK(verdict() == "MISS");
  launches = {launch_on("ab")};
  launches[0].rows[0].key.bytes.reset();
  CHECK(verdict() == "PASS");
}

TEST_CASE("a clause holds the job that it names, or else every job") {
  Results slow = launch_on("ab");
  slow.rows = {timed_row("mpi", 8, 5e-6)};
  std::vector jobs{job_of({launch_on("ab")}, "near"), job_of({slow}, "far")};
  CHECK(line_of_clause(jobs, "max = '2 us'\njob = 'Near'").verdict == "PASS");
  CHECK_THAT(line_of_clause(jobs, "max = '2 us'").note, says("far: latency send"));
  CHECK_THAT(line_of_clause(jobs, "max = '2 us'\njob = 'neer'").note, says("did you mean 'near'"));
  jobs[1].runs.clear();
  jobs[1] = with_damage(jobs[1], 7);
  CHECK_THAT(line_of_clause(jobs, "max = '2 us'\njob = 'far'").note, says("far has no results"));
  CHECK_THAT(scorecard_for(jobs, "max = '2 us'"),
             says("MISS: the results are incomplete") && says("far: 0 of 7 launches finished"));
}

TEST_CASE("every variant must have the rows of a clause") {
  std::vector jobs{job_of({launch_on("ab")}, "pair", "c"), job_of({launch_on("aa")}, "pair", "c")};
  jobs[0].variant = "apart";
  jobs[1].variant = "together";
  for (Launches& job : jobs) job.home = "/c/" + job.variant;
  CHECK(line_of_clause(jobs, "max = '1 s'\nhosts = 2").verdict == "MISS");
  CHECK(line_of_clause(jobs, "max = '1 s'\nhosts = 2\nvariant = 'apart'").verdict == "PASS");
}

TEST_CASE("a saved median tells how many launches it is of") {
  const Results median = median_of(std::vector<Results>(6, launch_on("ab")));
  CHECK_THAT(scorecard_for({job_of({median})}, "max = '1 s'"), says("medians of 6 launches"));
}

TEST_CASE("a clause's line has its worst figure and its margin, in its own unit") {
  const std::vector jobs{job_of(
      {{.rows = {timed_row("mpi", 8, 1e-6), timed_row("mpi", 16, 1.2e-6)}, .complete = true}})};
  const auto cells = [&](const std::string& clause) {
    const ScoreLine line = line_of_clause(jobs, clause);
    return line.name + "|" + line.promised + "|" + line.measured + "|" + line.interval + "|" +
           line.margin + "|" + line.verdict;
  };
  CHECK(cells("name = '3.1 Latency'\nmax = '1500 ns'") ==
        "3.1 Latency|<= 1500 ns|1200 ns|1176 to 1224|+300 ns (20%)|PASS");
  CHECK(cells("op = 'send'\nbytes = 16\nmax = '1 us'\ntolerance = '10%'") ==
        "time of send 16 B|<= 1 us +10%|1.200 us|1.176 to 1.224|-0.100 us (9.1%)|MISS");
  CHECK(cells("min = '1.25 us'\ntolerance = '20 %'") ==
        "time of every row|>= 1.25 us -20%|1.000 us|0.9800 to 1.020|0 us (0.0%)|PASS, borderline");
}

TEST_CASE("every format has the same lines, and a clause's name stays text in each") {
  std::vector jobs{job_of({launch_on("ab")})};
  const std::string clause = a_clause_on_time + "name = '=1+1, <b>'\nmax = '2000 ns'";
  const Judged judged(jobs, clause);
  const Acceptance& passed = judged.result;
  CHECK_THAT(write_csv(passed), says("\n\"'=1+1, <b>\",<= 2000 ns,1000,980,1020,1000,ns,PASS,"));
  CHECK_THAT(write_junit(passed),
             says(R"(tests="1" failures="0")") && !says("<b>") && says("measured 1000 ns"));
  CHECK_THAT(write_html(assessments_of(passed)), says("=1+1, &#60;b&#62;") && !says("<b>"));
  const Json line = Json::parse(write_json(passed))["scorecard"][0];
  CHECK(line["margin"].get<double>() == exactly(1000));
  CHECK(line["unit"] == "ns");

  // A reader who sees only the table must not take unfinished results for a pass.
  const Judged unfinished({with_damage(jobs[0], 1)}, clause);
  CHECK_THAT(write_csv(unfinished.result), says(",MISS,1 of 2 launches finished"));
  CHECK_THAT(write_junit(unfinished.result), says(R"(tests="2" failures="1")"));
}

TEST_CASE("wrong data anywhere is no pass, and other failures and unverified rows are said") {
  Results results{.rows = {timed_row("mpi", 8, 1e-6), timed_row("mpi", 16, 1e-6)},
                  .complete = true};
  const auto report = [&](const std::vector<Results>& launches) {
    return scorecard_for({job_of(launches)}, "bytes = 8\nmax = '1 s'");
  };
  CHECK_THAT(report({results}), says("PASS: 1 of 1") && !says("verified") && !says("FAILED"));
  results.rows[0].verified = false;
  CHECK_THAT(report({results}),
             says("PASS: 1 of 1") && says("1 of 2 rows had their data not verified"));
  results.rows[1].status = Status::failed;
  results.rows[1].reason = "no memory";
  CHECK_THAT(report({results}),
             says("PASS: 1 of 1") && says("1 of 2 rows FAILED") && says("16 B: no memory"));
  const Results with_error = results;
  results.rows[1].verified = false;
  CHECK_THAT(report({results}),
             says("MISS: wrong data") && says("16 B: no memory") && says("WRONG DATA"));
  CHECK_THAT(report({with_error, results, with_error}), says("MISS: wrong data"));
  // A case that one launch lacks counts as failed. Being unverified does not make it wrong data.
  Results longer = with_error;
  longer.rows.push_back(timed_row("mpi", 32, 1e-6));
  longer.rows.back().verified = false;
  CHECK_THAT(report({longer, with_error}),
             says("MISS: the results are incomplete; 1 of 1 clause met"));
}

TEST_CASE("no clause passes on a row that ran with less than was asked") {
  const auto report = [](const Fields& asked, const Fields& ran, const std::string& selector) {
    std::vector<Results> launches(3, launch_on("ab"));
    for (Results& launch : launches) launch.rows[0].key.params = launch.rows[0].resolved = asked;
    launches[1].rows[0].resolved = ran;
    return scorecard_for({job_of(launches)}, "max = '1 s'\n" + selector);
  };
  for (const char* selector : {"", "window = 5000"}) {
    CHECK_THAT(report({{"window", 5000}}, {{"window", 1024}}, selector),
               says("MISS: 1 of 1 clause missed") && says("window ran as 1024"));
    CHECK_THAT(report({{"window", 5000}}, {{"window", 5000}}, selector), says("PASS: 1 of 1"));
  }
  CHECK_THAT(report({{"window", "all"}}, {{"window", 1000}}, ""), says("PASS: 1 of 1"));
  CHECK_THAT(report({{"wait", "native"}}, {{"wait", "poll, while several are in flight"}}, ""),
             says("wait ran as poll  MISS"));
  CHECK_THAT(report({{"align", 4096}}, {{"align", 64}}, ""), says("align ran as 64"));
  CHECK_THAT(report({{"align", 4096}}, {}, ""), says("align unknown"));
  CHECK_THAT(report({{"pages", "huge"}}, {{"pages", "mixed"}}, ""), says("pages ran as mixed"));
  CHECK_THAT(report({{"iterations", 9}}, {{"iterations", 8}}, ""), says("iterations ran as 8"));
  // These facts are also below the param of the same name, but are not declared as shortfalls.
  for (const char* name : {"depth", "passes"})
    CHECK_THAT(report({{name, 9}}, {{name, 8}}, ""), says("PASS: 1 of 1"));
}

}  // namespace wirelap::test
