#include "job/absence.hpp"

#include "base/words.hpp"
#include "support/catch.hpp"

namespace wirelap::test {

TEST_CASE("a roll call blames the hosts, ranks or links that the answers point to") {
  const Placement placement{
      .host_of = {0, 0, 1, 1, 2, 3}, .hosts = {"a", "b", "c", "d"}, .warnings = {}};
  const auto found = [&](const std::map<std::size_t, Presence>& unusual) {
    std::vector<Presence> by_rank(6, {.answers = true});
    for (const auto& [rank, presence] : unusual) by_rank[rank] = presence;
    const Absentees absent = describe_absence(by_rank, placement, 0);
    return join(absent.hosts, "") + ": " + absent.text;
  };
  const Presence off_ib{.answers = true, .silent_on = {"ib0"}};
  const Presence ib_down{.answers = true, .silent_on = {"ib0"}, .links_down = {"ib0", "mlx5_0"}};
  CHECK(found({}) == ": ");
  CHECK(found({{2, {}}, {3, {}}}) == "b: b no longer answers");
  CHECK(found({{4, {}}, {5, {}}, {3, {}}}) ==
        "bcd: c, d no longer answer; rank 3 (b) no longer answers");
  CHECK(found({{2, {}}, {3, {}}, {4, {}}, {5, {}}}) == "a: a is cut off from all other hosts");
  CHECK(found({{4, off_ib}}) == "c: c no longer answers on ib0");
  CHECK(found({{2, off_ib}}) == ": ");  // Rank 3 shows that the host's link works.
  CHECK(found({{4, ib_down}}) == "c: the link of ib0, mlx5_0 went down on c");
  CHECK(found({{0, ib_down}, {1, ib_down}, {4, off_ib}, {5, off_ib}}) ==
        "a: the link of ib0, mlx5_0 went down on a");
}

}  // namespace wirelap::test
