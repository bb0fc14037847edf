#include "verdicts/ranking.hpp"

#include <cmath>

#include "support/catch.hpp"
#include "support/launches.hpp"

namespace wirelap::test {
namespace {

/// A vendor's one launch, with a time in us for 8 bytes, 16 bytes and so on, each within 2%.
Launches bid_of(const std::string& vendor, const std::vector<double>& times) {
  Results run{.complete = true};
  run.context.run["label"] = vendor;
  for (const double time : times)
    run.rows.push_back(timed_row("mpi", std::uint64_t{8} << run.rows.size(), time * 1e-6));
  return with_damage(job_of({run}, vendor));
}

std::string tender_clause(int bytes, const std::string& keys) {
  return "[[limit]]\nmetric = 'time'\nbytes = " + std::to_string(bytes) + "\n" + keys + "\n";
}

const std::string two_clauses =
    tender_clause(8, "max = '2 us'") + tender_clause(16, "max = '4 us'");

std::vector<std::size_t> ranks_among(std::vector<Launches> bids) {
  const Judged judged(std::move(bids), two_clauses);
  std::vector<std::size_t> ranks;
  for (const Standing& standing : standings_of(judged.result)) ranks.push_back(standing.rank);
  return ranks;
}

}  // namespace

TEST_CASE("a score is the weighted geometric mean of how the figures stand to the bounds") {
  const auto standing = [](const std::string& limits) {
    const Judged judged({bid_of("a", {1, 8, 3}), bid_of("b", {1, 1, 1})}, limits);
    return standings_of(judged.result).front();
  };
  const Standing weighted =
      standing(tender_clause(8, "max = '4 us'\nweight = 3") + tender_clause(16, "max = '4 us'"));
  CHECK(weighted.score.value() == Approx(std::pow(4 * 4 * 4 * 0.5, 0.25)));
  CHECK(weighted.interval.low == Approx(weighted.score.value() / 1.02));
  CHECK(weighted.interval.high == Approx(weighted.score.value() / 0.98));
  CHECK(standing(tender_clause(16, "min = '2 us'")).score.value() == Approx(4));
  CHECK(standing(tender_clause(32, "min = '2 us'\nmax = '9 us'")).score.value() == Approx(1.5));
  CHECK(standing(tender_clause(8, "max = '2 us'\ntolerance = '50%'")).score.value() == Approx(2));
  CHECK(standing(tender_clause(8, "max = '1 s'")).score.value() == Approx(100));
  CHECK(standing("[[limit]]\nmetric = 'time'\nmax = '16 us'\n").score.value() == Approx(2));
  CHECK(standing(tender_clause(8, "max = '2 us'") + tender_clause(16, "max = '1 us'\nweight = 0"))
            .score.value() == Approx(2));
  CHECK(!standing(tender_clause(8, "min = '0 us'")).score);
  for (const char* weight : {"-1", "'heavy'", "'50%'", "nan", "inf"}) {
    CHECK_THROWS_WITH(clauses_in(tender_clause(8, std::string("max = '1 us'\nweight = ") + weight)),
                      says("line 5") && says("weight"));
  }
}

TEST_CASE("no score lifts a subject that misses, or lacks evidence, above one that meets all") {
  Launches unfinished = bid_of("unfinished", {0.01, 0.01});
  unfinished.damage.push_back({Damage::incomplete, "cut short"});
  CHECK(ranks_among({bid_of("lacks", {0.01}), bid_of("misses", {0.01, 4.5}), unfinished,
                     bid_of("barely", {1.9, 3.9}), bid_of("well", {1, 2})}) ==
        std::vector<std::size_t>{4, 3, 4, 2, 1});
}

TEST_CASE("subjects whose intervals overlap share a rank") {
  using Ranks = std::vector<std::size_t>;
  CHECK(ranks_among({bid_of("a", {1, 2}), bid_of("b", {1.03, 2.06}), bid_of("c", {1.1, 2.2})}) ==
        Ranks{1, 1, 3});
  CHECK(ranks_among({bid_of("a", {1.06, 2.12}), bid_of("b", {1, 2}), bid_of("c", {1.03, 2.06})}) ==
        Ranks{1, 1, 1});
  CHECK(ranks_among({bid_of("a", {1.06, 2.12}), bid_of("b", {1, 2})}) == Ranks{2, 1});
  CHECK(ranks_among({bid_of("a", {2.01, 2}), bid_of("b", {1.99, 2})}) == Ranks{2, 1});
}

TEST_CASE("a tender opens with one table, and its page has each legend once") {
  const Judged judged({bid_of("acme", {1, 2}), bid_of("borealis", {1, 5}), bid_of("corvid", {1})},
                      two_clauses);
  const std::vector<Assessment> parts = assessments_of(judged.result);
  const std::string text = write_table(parts);
  CHECK_THAT(text.substr(0, text.find("Scorecard of")),
             says("PASS 2.000 us") && says("MISS 5.000 us") && says("MISS no row") &&
                 says(" 2.00 ") && says("1.96 to 2.04") && says("weighted geometric mean"));
  CHECK_THAT(text, says("Ranking: 1. acme (PASS); 2. borealis (MISS); 3. corvid (MISS)."));
  CHECK(text.ends_with("; 1 of 3 subjects passed.\n"));
  const std::string page = write_html(parts);
  for (const char* once :
       {"A dot is a figure", "The margin is the room", "Score = ", "<th>Signature"}) {
    CAPTURE(once);
    CHECK(page.find(once) != std::string::npos);
    CHECK(page.find(once) == page.rfind(once));
  }
}

}  // namespace wirelap::test
