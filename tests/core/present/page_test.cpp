#include "present/formats.hpp"
#include "results/read.hpp"
#include "support/catch.hpp"

namespace wirelap::test {

TEST_CASE("labels and host names stay text") {
  Results results = read_launches(WIRELAP_SOURCE "/tests/released/results-v1.json", {}).runs.at(0);
  results.context.run["label"] = "=1+1,\"<script>";
  results.context.ranks[0].host = "<img src=x>";
  const std::string page = write_html(results, {});
  CHECK_THAT(page, !says("<script") && !says("<img") && says("&#60;img src=x&#62;"));
  CHECK_THAT(write_csv({&results, 1}), says("\n\"'=1+1,\"\"<script>\",latency"));
}

}  // namespace wirelap::test
