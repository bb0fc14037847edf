#include <cstdlib>

#include "job/host.hpp"
#include "plan/planner.hpp"
#include "plan/selection.hpp"
#include "providers.hpp"
#include "strict_fabric.hpp"
#include "support/ranks.hpp"

namespace wirelap::test {
namespace {

BackendChoice choice_for(const Settings::Text& options) {
  const std::array<AnyAxis, 2> known{axes::backend, family_named(registry(), "ofi")->axes.front()};
  return choose_backends(job(), registry(), Settings(options, known), job().placement()).front();
}

std::string nics_in(const BackendChoice& choice) {
  std::string names;
  for (const Nic& nic : choice.nics) names += nic.name + " ";
  return names;
}

std::string outcome_of_a_send() {
  const Row row =
      measure("latency", {{"backend", "ofi"}, {"op", "send"}, {"sizes", "8"}, {"samples", "1"}})
          .at(0);
  return std::string(name_of(row.status)) + ": " + row.reason;
}

}  // namespace

TEST_CASE("plain ofi takes the fabric's own provider, and says what it passed over", "[two]") {
  {
    // libfabric itself lists psm3 and ucx before verbs.
    const StrictFabric fabric({.name = "verbs;ofi_rxm", .listed_before = {"psm3", "ucx"}});
    CHECK(choice_for({{"backend", "ofi"}}).name == "ofi:verbs");
    with_backend("ofi", {}, [](Backend& backend) {
      CHECK(text_of(backend.describe(), "passed_over") == "psm3, ucx");
    });
    with_backend("ofi:psm3", {}, [](Backend& backend) {
      CHECK(text_of(backend.describe(), "provider") == "psm3");
      CHECK(!backend.describe().contains("passed_over"));
    });
  }
  for (const auto& [network, taken] :
       {std::pair{"RoCE-10.0.0.0/24", "ofi:psm3"}, {"TCP-10.0.0.0/24", "ofi:tcp"}}) {
    const StrictFabric fabric({.name = "tcp;ofi_rxm",
                               .nics = {{.domain = "lo", .network = network}},
                               .listed_before = {"psm3"}});
    CHECK(choice_for({{"backend", "ofi"}}).name == taken);
  }
}

TEST_CASE("a provider that one rank lacks is passed over with a warning", "[two]") {
  Profile profile{.name = "ucx"};
  if (job().rank() == 0) profile.listed_before = {"cxi"};
  const StrictFabric fabric(profile);
  const BackendChoice choice = choice_for({{"backend", "ofi"}});
  CHECK(choice.name == "ofi:ucx");
  CHECK_THAT(choice.warnings.at(0), says("ofi:cxi was passed over") && says("rank 1 has ofi:ucx"));
}

TEST_CASE("ranks share the devices that libfabric lists, or take those of --domain", "[two]") {
  constexpr std::size_t fast = 200'000'000'000;
  const StrictFabric fabric(
      {.name = "verbs;ofi_rxm",
       .nics = {{.domain = "auto:mlx5_1;mlx5_2", .bits_per_second = fast},
                {.domain = "mlx5_0", .bits_per_second = fast, .state = FI_LINK_DOWN},
                {.domain = "mlx5_1", .bits_per_second = fast},
                {.domain = "mlx5_1-xrc", .device = "mlx5_1", .bits_per_second = fast},
                {.domain = "mlx5_2", .bits_per_second = fast}}});
  const BackendChoice choice = choice_for({{"backend", "ofi"}});
  CHECK(nics_in(choice) == "mlx5_1 mlx5_2 ");
  CHECK(choice.nics.at(0).network == "fabric 127.0.0.0/8");
  CHECK(choice.nics.at(0).bits_per_second == fast);
  const auto with_domain = [](const char* list) {
    return nics_in(choice_for({{"backend", "ofi"}, {"domain", list}}));
  };
  CHECK(with_domain("mlx5_2") == "mlx5_2 mlx5_2 ");
  CHECK(with_domain("mlx5_2, mlx5_1-xrc") == "mlx5_2 mlx5_1-xrc ");
  CHECK(with_domain("mlx5_2,mlx5_2,mlx5_1") == "mlx5_2 mlx5_2 ");
  CHECK_THROWS_WITH(with_domain("mlx5_1,mlx5_2,mlx5_3"), says("there is no 'mlx5_3'"));
}

TEST_CASE("no NIC is recorded for a provider that picks its own", "[two]") {
  const StrictFabric fabric({.name = "opx", .nics = {{"hfi1_0"}, {"hfi1_1"}}});
  const BackendChoice choice = choice_for({{"backend", "ofi"}, {"domain", "hfi1_1"}});
  CHECK(choice.nics.empty());
  CHECK_THAT(choice.warnings.at(0), says("--domain is ignored") && says("FI_OPX_HFI_SELECT"));
}

TEST_CASE("all addresses go into the table in one call", "[strict]") {
  const StrictFabric fabric({.name = "opx", .only_table = FI_AV_MAP});
  with_backend("ofi", {}, [](Backend&) {});
  CHECK(StrictFabric::insertions() == 1);
}

TEST_CASE("efa warns of a build that is older than its library", "[two]") {
  const auto warnings = [](std::uint32_t library) {
    const StrictFabric fabric({.name = "efa", .library_version = library});
    return choice_for({{"backend", "ofi"}}).warnings.size();
  };
  CHECK(warnings(FI_VERSION(1, 15)) == 0);
  const bool build_is_old = FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION) < FI_VERSION(1, 18);
  CHECK(warnings(FI_VERSION(1, 22)) == (build_is_old ? 1U : 0U));
}

TEST_CASE("a large job warns unless FI_UNIVERSE_SIZE was set in time", "[two]") {
  const StrictFabric fabric({.name = "verbs;ofi_rxm"});
  const BackendFamily& family = *family_named(registry(), "ofi");
  const auto warnings = [&](std::size_t ranks) {
    Placement placement;
    placement.host_of.resize(ranks);
    return family.find("", {}, placement).front().warnings;
  };
  CHECK(warnings(1024).empty());
  CHECK_THAT(warnings(2000).at(0), says("for 1024 peers") && says("FI_UNIVERSE_SIZE=2000"));
  ::setenv("FI_UNIVERSE_SIZE", "2000", 1);
  CHECK(warnings(2000).empty());
  CHECK_THAT(warnings(3000).at(0), says("for 2000 peers") && says("FI_UNIVERSE_SIZE=3000"));
  ::unsetenv("FI_UNIVERSE_SIZE");
  family.expect_ranks(2000);
  CHECK(warnings(2000).empty());
  CHECK_THAT(warnings(3000).at(0), says("for 2000 peers") && says("FI_UNIVERSE_SIZE=3000"));
  // The process remembers the last size, so the later cases get libfabric's default again.
  family.expect_ranks(1024);
  CHECK_THAT(warnings(2000).at(0), says("for 1024 peers"));
  CHECK(!environment("FI_UNIVERSE_SIZE"));
}

TEST_CASE("queues are sized for the job, unless an MPI has used libfabric before", "[two]") {
  const Profile small{.name = "verbs;ofi_rxm", .most_peers = 127};
  {
    const StrictFabric fabric(small);
    CHECK(outcome_of_a_send() == "ok: ");
    CHECK(!environment("FI_UNIVERSE_SIZE"));
  }
  const StrictFabric fabric(small);
  ofi::detail::find_providers();
  CHECK_THAT(outcome_of_a_send(), says("failed: fi_enable") && says("export FI_UNIVERSE_SIZE=2 "));
}

TEST_CASE("cxi outside a job step is told how to get a network", "[two]") {
  const StrictFabric fabric({.name = "cxi", .domain_error = -FI_ENOSYS});
  CHECK_THAT(outcome_of_a_send(), says("failed: fi_domain") && says("single_node_vni"));
}

TEST_CASE("a NIC without an IP address is left out, and named", "[two]") {
  const StrictFabric fabric(
      {.name = "verbs;ofi_rxm",
       .nics = {{.domain = "mlx5_0", .has_ip_address = false},
                {.domain = "mlx5_1"},
                {.domain = "mlx5_1", .has_ip_address = false},
                {.domain = "mlx5_2", .state = FI_LINK_DOWN, .has_ip_address = false}}});
  const BackendChoice choice = choice_for({{"backend", "ofi"}});
  CHECK(nics_in(choice) == "mlx5_1 mlx5_1 ");
  CHECK_THAT(choice.warnings.at(0), says("leaves mlx5_0 idle, for lack of an IP address"));
  CHECK_THAT(choice_for({{"backend", "ofi"}, {"domain", "mlx5_0"}}).warnings.at(0),
             says("may fail to connect NICs that have no IP address"));
}

}  // namespace wirelap::test
