// Traces that a replay must refuse.

#include "replaying.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace wirelap::test {

TEST_CASE("a trace that does not fit together is refused before any traffic") {
  struct Fault {
    std::function<void(Tool&)> write;
    std::string cause;
  };
  const auto allreduce = [](std::uint64_t bytes) {
    return Tool::collective(OTF2_COLLECTIVE_OP_ALLREDUCE, bytes, bytes);
  };
  const std::vector<Fault> faults{
      {[](Tool& tool) { tool.call(0, "MPI_Send", {Tool::send(1, 8)}); },
       "rank 0 sends 1 message to rank 1, which completes the receives of 0"},
      {[](Tool& tool) {
         tool.call(0, "MPI_Send", {Tool::send(1, 8)});
         tool.call(1, "MPI_Irecv", {Tool::irecv(0)});
       },
       "which completes the receives of 0"},
      {[](Tool& tool) {
         tool.call(0, "MPI_Send", {Tool::send(1, 8)});
         tool.call(1, "MPI_Recv", {Tool::receive(0, 9)});
       },
       "other sizes or tags than rank 0 sends"},
      {[&](Tool& tool) { tool.call(1, "MPI_Allreduce", {allreduce(8)}); },
       "rank 0 has 0 collectives, and rank 1 has 1"},
      {[&](Tool& tool) {
         for (const int rank : {0, 1})
           tool.call(rank, "MPI_Allreduce", {allreduce(rank == 0 ? 8 : 16)});
       },
       "rank 1 has others"},
      {[](Tool& tool) { tool.call(1, "MPI_Wait", {Tool::isend_done(5)}); },
       "completes a request whose start is missing"},
      {[](Tool& tool) { tool.call(1, "MPI_Send", {Tool::send(2, 8)}); },
       "names a rank 2 that its communicator lacks"},
      {[](Tool& tool) { tool.call(1, "MPI_Send", {Tool::send(0, 8, 0, 9)}); },
       "a communicator that is not defined"},
      {[](Tool& tool) { tool.call(1, "solve", {Tool::send(0, 8)}); }, "outside of any MPI call"},
      {[](Tool& tool) { tool.call(1, "MPI_Init"); }, "is cut: rank 1"},
      {[](Tool& tool) {
         tool.call(0, "MPI_Send", {Tool::send(1, 1ULL << 31)});
         tool.call(1, "MPI_Recv", {Tool::receive(0, 1ULL << 31)});
       },
       "2G or more"}};
  for (const Fault& fault : faults) {
    Tool tool(2);
    fault.write(tool);
    for (const int rank : {0, 1}) tool.work(rank, 1ms);
    const std::string trace = tool.save();
    sim::Model model;
    model.on_post = [](int, Buffer) { FAIL_CHECK("there was traffic"); };
    CHECK_THROWS_WITH(replay(2, model, trace), says(fault.cause));
    CHECK_THROWS_WITH(replay(2, model, trace, {{"span", "100us:200us"}}), says(fault.cause));
    CHECK_THROWS_WITH(replay(3, model, trace), says("has 2 ranks, and this job has 3"));
  }
}

TEST_CASE("a trace is refused wherever one of its files is cut") {
  namespace fs = std::filesystem;
  Tool tool(2);
  write_solver(tool, 4000);
  const fs::path folder = tool.save();
  for (const fs::path& file : {folder / "run/107.evt", folder / "run.def", folder / "run.otf2"}) {
#ifdef __SANITIZE_ADDRESS__
    // Where OTF2_Reader_Open fails, it keeps 10 KB, and returns nothing that could be closed.
    std::optional<__lsan::ScopedDisabler> leak_in_otf2;
    if (file.extension() == ".otf2") leak_in_otf2.emplace();
#endif
    const fs::path whole = folder / "whole";
    fs::rename(file, whole);
    CHECK_THROWS_AS(replay(2, {}, folder), UsageError);
    const std::uintmax_t size = fs::file_size(whole);
    for (const std::uintmax_t kept :
         {std::uintmax_t{0}, size / 3, std::min<std::uintmax_t>(size / 2, OTF2_CHUNK_SIZE_MIN),
          size - size / 10, size - 20}) {
      CAPTURE(file, kept, size);
      fs::copy_file(whole, file, fs::copy_options::overwrite_existing);
      fs::resize_file(file, kept);
      CHECK_THROWS_AS(replay(2, {}, folder), UsageError);
    }
    fs::rename(whole, file);
  }
}

}  // namespace wirelap::test
