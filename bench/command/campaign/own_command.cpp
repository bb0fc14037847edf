#include "command/campaign/own_command.hpp"

#include <filesystem>
#include <wirelap/results/facts.hpp>

#include "job/host.hpp"
#include "job/solo_control.hpp"
#include "measure/context.hpp"

namespace wirelap::cli {

CaseKey key_of_command(const Setup& setup, int ranks) {
  return {.test = Setup::own_command,
          .op = std::filesystem::path(setup.arguments.front()).filename(),
          .backend = "program",
          .ranks = ranks};
}

Results results_of_command(const Registry& registry, const Setup& setup, const CaseKey& key,
                           Duration wall_time) {
  SoloControl alone;
  Job job(alone, this_place(), measure_clock());
  Context context = make_context(job, registry, {.command = setup.arguments});
  // Where the launcher put the ranks, and which libraries the program loaded, is not seen from
  // here.
  context.ranks.clear();
  context.libraries.clear();
  Row row{.key = key, .verified = false, .samples = {seconds(wall_time)}};
  row.metrics["time"] = {.unit = "s",
                         .better = Better::lower,
                         .value = row.samples.front(),
                         .mean = row.samples.front()};
  return {.context = std::move(context), .rows = {std::move(row)}, .complete = true};
}

}  // namespace wirelap::cli
