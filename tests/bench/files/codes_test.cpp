#include <algorithm>
#include <sstream>

#include "files/read.hpp"
#include "files/write.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

Row saved_and_read(const Row& row) {
  return parse_results(write_json({.rows = {row}}), "r.json", metric_units(standard_tests()))
      .rows.at(0);
}

}  // namespace

TEST_CASE("a warning's code survives a save and a read") {
  Row row{.key = {"latency", "send", "sim", Mode::blocking, 8, 2}};
  for (const WarningCode code :
       {WarningCode::other, WarningCode::missed_precision, WarningCode::unsteady_row,
        WarningCode::shared_buffers, WarningCode::may_send_nothing, WarningCode::work_missed}) {
    for (const char* subject : {"", "sim"})
      row.warnings.push_back(make_warning(code, "and so on", subject));
  }
  const Row read = saved_and_read(row);
  CHECK(texts_of(read.warnings) == texts_of(row.warnings));
  CHECK(std::ranges::equal(read.warnings, row.warnings, {}, &Warning::code, &Warning::code));
}

TEST_CASE("the warnings of released files get their codes") {
  CHECK(stored_warning("missed the wanted precision of 20%; raise --time or --samples").code ==
        WarningCode::missed_precision);
  CHECK(stored_warning("unsteady: this row's passes took from 1 us to 3 us").code ==
        WarningCode::unsteady_row);
  CHECK(stored_warning("two ranks missed the wanted precision").code == WarningCode::other);
}

TEST_CASE("wrong data keeps its code through a save and a read") {
  Row row{.key = {"latency", "send", "sim", Mode::blocking, 8, 2},
          .status = Status::failed,
          .reason = {"byte 5 differs", ReasonCode::wrong_data},
          .verified = false};
  CHECK(saved_and_read(row).reason.code == ReasonCode::wrong_data);
  row.verified.reset();
  row.reason = "no memory";
  CHECK(saved_and_read(row).reason.code == ReasonCode::other);
  // Earlier releases saved a fixture's wrong data so.
  row.reason = "rank 1: wrong data";
  CHECK(saved_and_read(row).has_wrong_data());
}

TEST_CASE("a run gives its skips and its warnings their codes") {
  const auto flood = [](const char* size) {
    return only(sim::measure(
        2, {.limits = {.message = 100}}, "flood",
        briefly({{"op", "send"}, {"mode", "blocking"}, {"sizes", size}, {"buffers", "shared"}})));
  };
  CHECK(flood("101").reason.code == ReasonCode::too_large);
  CHECK(flood("1000000G").reason.code == ReasonCode::out_of_memory);
  CHECK(std::ranges::count(flood("8").warnings, WarningCode::shared_buffers, &Warning::code) == 1);
}

TEST_CASE("a plain text serves as a reason or a warning, with the code other") {
  Case model;
  CHECK(model.skip.empty());
  model.skip = {"too much", ReasonCode::too_large};
  CHECK(Unsupported(model.skip).reason().code == ReasonCode::too_large);
  model.skip = std::string("my own");
  CHECK(model.skip.code == ReasonCode::other);
  CHECK(Unsupported("why").reason().code == ReasonCode::other);
  CaseTraits traits;
  traits.warnings.emplace_back("text");
  CHECK(traits.warnings.at(0).code == WarningCode::other);
  std::ostringstream printed;
  printed << model.skip;
  CHECK(printed.str() == "my own");
}

}  // namespace wirelap::test
