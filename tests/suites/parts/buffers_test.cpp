// Tests of the options that place a case's buffers: --align, --cache and --pages.

#include <set>
#include <wirelap/suites/parts/slots.hpp>

#include "base/words.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"
#include "verdicts/cases.hpp"

namespace wirelap::test {

TEST_CASE("every pattern and operation verifies its data, however its buffers lie") {
  const std::string test = GENERATE("latency", "flood", "overlap");
  const std::string cache = GENERATE("warm", "cold");
  const std::string align = GENERATE("4", "64", "8K");
  Settings::Text options{{"op", every_operation},
                         {"sizes", "2600"},
                         {"type", "int32"},
                         {"cache", cache},
                         {"align", align}};
  if (test == "flood") options["window"] = "3";
  std::vector<Row> rows = sim::measure(3, {.last_cache = 8192}, test, briefly(options));
  drop_skips(rows, {"a persistent request keeps its buffers", "so far below their --align"});
  CHECK(faults_of(rows) == "");
  int with_buffers = 0;
  for (const Row& row : rows) {
    if (row.key.op == "barrier") continue;
    ++with_buffers;
    CAPTURE(row.key.text());
    CHECK(row.resolved.at("align") == Value(parse_size(align)));
    CHECK(text_of(row.resolved, "cache", "warm") == cache);
  }
  CHECK(with_buffers > 0);
}

TEST_CASE("an alignment below a page is exact in every slot") {
  sim::run(1, {}, [](Backend& backend) {
    for (const std::size_t align : {1U, 8U, 32U, 128U, 2048U}) {
      detail::Slots slots(5, {.align = align});
      slots.allocate(backend, {.out = 100, .in = 3000});
      for (const Slot& slot : slots.all()) {
        for (const Buffer& buffer : {slot.out, slot.in})
          CHECK(reinterpret_cast<std::uintptr_t>(buffer.data) % (2 * align) == align);
      }
    }
  });
}

TEST_CASE("a cold cache sends from every place of its ring before it comes back to one") {
  sim::run(1, {}, [](Backend& backend) {
    const detail::Spacing spacing{.cold_bytes = 6400};
    std::array<detail::Slots, 2> modes{detail::Slots(1, spacing), detail::Slots(1, spacing)};
    for (detail::Slots& slots : modes) slots.allocate(backend, {.out = 8, .in = 8});
    std::set<const std::byte*> used;
    for (std::size_t batch = 0; batch < 20; ++batch) {
      detail::Slots& slots = modes.at(batch % 2);
      slots.resume_rotation();
      for (int send = 0; send < 5; ++send) {
        slots.rotate(slots.front());
        used.insert(slots.front().out.data);
      }
    }
    CHECK(used.size() == 100);
  });
}

TEST_CASE("the gaps between aligned buffers do not count towards a cold ring") {
  CHECK(detail::Spacing{.align = 128, .cold_bytes = 6400}.places(8, 1) == 100);
}

TEST_CASE("each pattern's timed sends come from ever other buffers where the cache is cold") {
  const std::string test = GENERATE("latency", "flood", "overlap");
  const std::string op = GENERATE("send", "put", "bcast");
  const auto sources = [&](const char* cache) {
    std::set<const std::byte*> seen;
    const auto note = [&](int from, Buffer data) {
      if (from == 0 && data.size == 200) seen.insert(data.data);
    };
    Settings::Text options{{"op", op},        {"sizes", "200"},     {"cache", cache},
                           {"samples", "16"}, {"iterations", "16"}, {"mode", "nonblocking"}};
    if (test == "flood") options["window"] = "4";
    CHECK(faults_of(sim::measure(2, {.on_post = note}, test, options)) == "");
    return seen.size();
  };
  CAPTURE(test, op);
  CHECK(sources("warm") == (test == "flood" ? 4 : 1));
  CHECK(sources("cold") == 2 * 8192 / 256);
}

TEST_CASE("buffers that a case cannot have give a skip with the reason") {
  const auto reason = [](const char* test, Settings::Text options,
                         std::uint64_t last_cache = 8192) {
    options.insert({{"sizes", "8"}, {"mode", "blocking"}, {"op", "send"}});
    return only(sim::measure(2, {.last_cache = last_cache}, test, briefly(options))).reason;
  };
  CHECK_THAT(reason("latency", {{"op", "allreduce"}, {"align", "4"}}), says("need --align 8"));
  CHECK_THAT(reason("latency", {{"cache", "cold"}, {"persistent", "true"}}),
             says("keeps its buffers"));
  CHECK_THAT(reason("flood", {{"cache", "cold"}, {"buffers", "shared"}}),
             says("--buffers distinct"));
  CHECK_THAT(reason("latency", {{"cache", "cold"}, {"align", "2M"}}), says("below their --align"));
  CHECK_THAT(reason("latency", {{"cache", "cold"}}, 0), says("size of their caches"));
}

TEST_CASE("a transport that gives no huge pages is found out") {
  const Row row = only(sim::measure(
      2, {}, "latency",
      briefly({{"op", "send"}, {"sizes", "8"}, {"mode", "blocking"}, {"pages", "huge"}})));
  // Where the system hands out huge pages unasked, the heap may have some.
  const std::string got = text_of(row.resolved, "pages");
  CHECK(got == (row.resolved.at("huge_share").number() > 0 ? "mixed" : "normal"));
  CHECK(shortfall_of(row, standard_tests()) == "pages ran as " + got);
  CHECK_THAT(join(texts_of(row.warnings)), says("lie in normal pages"));
}

}  // namespace wirelap::test
