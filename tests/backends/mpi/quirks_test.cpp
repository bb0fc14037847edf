#include <wirelap/mpi/quirks.hpp>

#include "support/ranks.hpp"

namespace wirelap::test {

TEST_CASE("an MPI library's quirks end with the release that fixed them", "[two]") {
  using namespace mpi::detail;
  const auto has = [](const char* text, Quirk quirk) {
    return has_quirk(parse_library(text), quirk);
  };
  CHECK(has("Open MPI v4.1.4", Quirk::crashes_on_local_compare_swap));
  CHECK(has("Open MPI v3.10.9rc1", Quirk::crashes_on_local_compare_swap));
  CHECK_FALSE(has("Open MPI v4.1.5", Quirk::crashes_on_local_compare_swap));
  CHECK_FALSE(has("Open MPI v4.1.10", Quirk::crashes_on_local_compare_swap));
  CHECK_FALSE(has("MPICH Version: 4.0.2", Quirk::crashes_on_local_compare_swap));
  CHECK(has("MPICH Version: 4.0.2", Quirk::restarts_block_collectives_wrongly));
  CHECK_FALSE(has("MPICH Version: 4.1", Quirk::restarts_block_collectives_wrongly));
  CHECK(has("Open MPI v12.0.0", Quirk::locks_above_thread_single));
  for (const QuirkRow& row : quirk_table) CHECK_FALSE(has("Another MPI", row.quirk));
}

TEST_CASE("the MPI that the headers name is the one that runs", "[two]") {
  const std::string text = registry().families().front().version();
  const mpi::detail::Library running = mpi::detail::parse_library(text);
  CHECK(running.name.starts_with(mpi::detail::compiled_library.name));
  CHECK(running.version == mpi::detail::compiled_library.version);
}

TEST_CASE("a compare-and-swap is skipped only where Open MPI would crash", "[two]") {
  using namespace mpi::detail;
  op::Atomic swap{op::Atomic::Kind::compare_swap, 1, {}, {}, ElementType::int64};
  Circumstances here{.library = {"Open MPI", {4, 1, 4}},
                     .one_sided_component = "osc rdma",
                     .peer_on_this_host = true};
  CHECK_THAT(std::string(why_unsupported(swap, here)), says("--type int32"));
  SECTION("32 bits") { swap.type = ElementType::int32; }
  SECTION("another atomic") { swap.kind = op::Atomic::Kind::fetch_add; }
  SECTION("another host") { here.peer_on_this_host = false; }
  SECTION("another component") { here.one_sided_component = "osc sm"; }
  SECTION("a created window") { here.memory = RmaMemory::create; }
  SECTION("a later release") { here.library.version = {4, 1, 5}; }
  CHECK(why_unsupported(swap, here).empty());
}

TEST_CASE("Open MPI 5's partitioned sends need all of MPI_COMM_WORLD", "[two]") {
  using namespace mpi::detail;
  const Library open_mpi{"Open MPI", {5, 0, 3}};
  const op::PartitionedSend paired{{1, {}}, 2};
  const op::PartitionedSend idle{{-1, {}}, 2};
  CHECK(why_unsupported(paired, {open_mpi}).empty());
  CHECK_FALSE(why_unsupported(idle, {open_mpi}).empty());
  CHECK_FALSE(why_unsupported(paired, {.library = open_mpi, .job_is_comm_world = false}).empty());
  CHECK(why_unsupported(idle, {{"MPICH", {4, 0, 2}}}).empty());
}

}  // namespace wirelap::test
