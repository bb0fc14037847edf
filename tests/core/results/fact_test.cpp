#include <wirelap/results/facts.hpp>

#include "results/declared_facts.hpp"
#include "support/catch.hpp"

namespace wirelap::test {
namespace {

/// Merges the facts of rows whose `resolved` are `each`, into a copy of the first row's.
Fields merged_fields(const std::vector<Fields>& each, const std::vector<AnyFact>& declared) {
  std::vector<Row> rows(each.size());
  std::vector<const Row*> all;
  for (std::size_t index = 0; index < each.size(); ++index) {
    rows[index].resolved = each[index];
    all.push_back(&rows[index]);
  }
  Fields merged = each.front();
  merge_facts(merged, all, declared);
  return merged;
}

}  // namespace

TEST_CASE("a fact is read in the type that it was written in") {
  Fields fields;
  facts::slowest_team.set(fields, -3);
  facts::span.set(fields, 0.5);
  facts::across_hosts.set(fields, false);
  facts::found.set(fields, "a switch");
  facts::device_path.set(fields, DevicePath::staged);
  CHECK(to_text(fields) ==
        "across_hosts=false device_path=staged found=a switch slowest_team=-3 span=0.5");
  CHECK(facts::slowest_team.find(fields) == -3);
  CHECK(facts::span.find(fields) == 0.5);
  CHECK(facts::across_hosts.find(fields) == false);
  CHECK(facts::found.find(fields) == "a switch");
  CHECK(facts::device_path.find(fields) == DevicePath::staged);
  CHECK(facts::span.find({{"span", 2}}) == 2.0);
}

TEST_CASE("a fact is unknown where it is absent, or of another type") {
  CHECK(!facts::across_hosts.find({}).has_value());
  CHECK(!facts::across_hosts.holds({}));
  const Fields odd{
      {"across_hosts", "true"},   {"passes", -1}, {"iterations", 2.5}, {"span", "1"}, {"found", 7},
      {"device_path", "sideways"}};
  CHECK(!facts::across_hosts.find(odd).has_value());
  CHECK(!facts::across_hosts.holds(odd));
  CHECK(!facts::passes.find(odd));
  CHECK(!facts::iterations.find(odd));
  CHECK(!facts::span.find(odd));
  CHECK(!facts::found.find(odd));
  CHECK(!facts::device_path.find(odd));
  CHECK(facts::device_path.text(odd) == "sideways");
}

TEST_CASE("each fact merges as it is declared") {
  const Fields yes{{"x", true}};
  const Fields no{{"x", false}};
  const Fields none;
  const auto by = [](Merge merge, const std::vector<Fields>& each) {
    return merged_fields(each, {Fact<bool>{.name = "x", .merge = merge}});
  };
  CHECK(by(Merge::keep, {yes, no, no}) == yes);
  CHECK(by(Merge::majority, {no, yes, yes}) == yes);
  CHECK(by(Merge::majority, {yes, none}) == no);
  CHECK(by(Merge::all, {yes, yes}) == yes);
  CHECK(by(Merge::all, {yes, yes, none}) == no);
  CHECK(by(Merge::any, {none, no, yes}) == no);
  CHECK(by(Merge::mark, {none, yes, yes}) == yes);
  CHECK(by(Merge::mark, {yes, none}) == none);
  CHECK(by(Merge::drop, {yes, yes}) == none);
}

TEST_CASE("undeclared keys are carried along, and such a flag goes by the majority") {
  const Fields first{{"depth", 3}, {"note", "a, b"}, {"warm", true}};
  const Fields other{{"depth", 4}, {"warm", false}};
  CHECK(merged_fields({first, other, other}, {}) ==
        Fields{{"depth", 3}, {"note", "a, b"}, {"warm", false}});
}

TEST_CASE("a row forgets what holds for one launch only") {
  Row row{.resolved = {{"span", 0.1}, {"precision_met", false}, {"passes", 8}, {"own", 1}},
          .warnings = {make_warning(WarningCode::missed_precision, "of 1%"), "unbound ranks"}};
  forget_launch(row, facts::of_rows);
  CHECK(row.resolved == Fields{{"passes", 8}, {"own", 1}});
  CHECK(texts_of(row.warnings) == std::vector<std::string>{"unbound ranks"});
}

TEST_CASE("only a fact that is declared so falls short of its param") {
  const auto shortfall = [](Shortfall when, const Value& asked, const Value& ran) {
    const std::array<AnyFact, 1> declared{Fact<Value>{.name = "x", .shortfall = when}};
    return shortfall_of({.key = {.params = {{"x", asked}}}, .resolved = {{"x", ran}}}, declared);
  };
  CHECK(shortfall(Shortfall::never, 9, 8) == "");
  CHECK(shortfall(Shortfall::if_smaller, 9, 8) == "x ran as 8");
  CHECK(shortfall(Shortfall::if_smaller, 9, 10) == "");
  CHECK(shortfall(Shortfall::if_different, "a", "b") == "x ran as b");
  CHECK(shortfall(Shortfall::if_different, "a", "a") == "");
}

}  // namespace wirelap::test
