#include "command/campaign/rounds.hpp"

#include <fmt/format.h>

#include <fstream>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "command/campaign/own_command.hpp"
#include "files/output_file.hpp"
#include "files/write.hpp"
#include "launch/launch.hpp"
#include "reports/text_grid.hpp"

namespace wirelap::cli {
namespace {

/// A setup is left out after so many failures, so that one which always hangs does not use up the
/// allocation.
constexpr int most_failures_in_a_row = 3;

/// Why a launch failed: the error that it noted in `error_file`, or else a line of its `log` from
/// `start` on. A launcher, a script or another wirelap program may note nothing.
std::string error_of_launch(const std::filesystem::path& error_file,
                            const std::filesystem::path& log, std::uintmax_t start) {
  constexpr std::size_t longest = 400;
  std::string error;
  if (std::ifstream noted(error_file); !std::getline(noted, error)) {
    std::ifstream output(log);
    error = line_to_quote(output.seekg(static_cast<std::streamoff>(start)));
  }
  return printable(error.substr(0, longest));
}

struct Attempt {
  bool interrupted = false;
  std::string failure;
};

Attempt launch_once(const Registry& registry, const Setup& setup, std::size_t round,
                    std::size_t rounds, const Estimate& estimate, CampaignFolder& folder,
                    const HeldSignals& signals) {
  const Duration patience = estimate.patience;
  folder.prepare(setup, round);
  const std::filesystem::path draft = folder.draft(setup, round);
  const std::filesystem::path log_file = folder.file(setup, round, ".log");
  const AppendedFile log(log_file);
  log.add_line("$ " + setup.line());
  const std::uintmax_t log_start = std::filesystem::file_size(log_file);
  const std::filesystem::path error_file = folder.error_file(setup, round);
  Child child{.words = setup.words(),
              .variables = {{error_file_variable, error_file.string()},
                            {planned_launches_variable, std::to_string(rounds)}},
              .output = log.descriptor(),
              .errors = log.descriptor()};
  if (!setup.is_own_command()) child.words.insert(child.words.end(), {"-o", draft});

  // Rank 0 saves or touches the draft every few seconds, for as long as it sees progress.
  const Duration start = monotonic_now();
  Duration last_sign = start;
  auto last_saved = std::filesystem::file_time_type::min();
  const Ending ending = supervise({child}, signals, time_for_launch_to_end, [&] {
    std::error_code absent;
    const auto saved = std::filesystem::last_write_time(draft, absent);
    if (std::exchange(last_saved, saved) != saved) last_sign = monotonic_now();
    return monotonic_now() - last_sign > patience;
  });
  const Duration wall_time = monotonic_now() - start;
  // A launcher that is interrupted may exit with 0.
  if (setup.is_own_command() && ending.code == 0 && !ending.hung && !ending.interrupted)
    replace_file(draft, write_json(results_of_command(registry, setup, estimate.rows.front().key,
                                                      wall_time)));

  std::string failure;
  if (ending.hung) {
    failure =
        fmt::format("it hung, and was ended after {} without progress (the key timeout sets that)",
                    format_seconds(seconds(patience)));
  } else if (ending.code != 0) {
    const std::string error = error_of_launch(error_file, log_file, log_start);
    failure = describe_exit(ending.code) + (error.empty() ? "" : ": " + error);
  }
  // If the log has no room for this line, the launch may have failed only in printing its table.
  // The error then leaves its draft for the next start of the campaign, which goes by the rows.
  if (ending.code == static_cast<int>(ExitCode::failed)) log.add_line("It ended with exit code 1.");
  failure = folder.record(setup, round, ending, failure);
  if (!failure.empty()) log.add_line("The launch failed: " + failure);
  return {ending.interrupted, failure};
}

}  // namespace

bool run_rounds(const Registry& registry, const Campaign& campaign,
                std::span<const Estimate> estimates, CampaignFolder& folder, bool quiet) {
  const HeldSignals signals;
  const std::size_t rounds = campaign.manifest.launches;
  const std::size_t variants = campaign.manifest.variants.size();
  std::vector<int> failures(campaign.setups.size());
  bool has_launched = false;
  for (std::size_t round = 1; round <= rounds; ++round) {
    for (std::size_t turn = 0; turn < campaign.setups.size(); ++turn) {
      // A job's variants take turns to go first.
      const std::size_t index = turn - turn % variants + (turn + round - 1) % variants;
      const Setup& setup = campaign.setups[index];
      if (folder.has(setup, round) || failures[index] == most_failures_in_a_row) continue;
      if (!quiet) print_progress(fmt::format("round {} of {}: {}", round, rounds, setup.name()));
      has_launched = true;
      Attempt attempt;
      try {
        attempt = launch_once(registry, setup, round, rounds, estimates[index], folder, signals);
      } catch (const Error& error) {
        throw Error(fmt::format("{}; once that is mended, the same command resumes the campaign",
                                error.what()),
                    error.code());
      }
      if (!attempt.failure.empty()) {
        print_error(fmt::format("launch {} of {} FAILED: {}; its output is in {}", round,
                                setup.name(), attempt.failure,
                                folder.file(setup, round, ".log").string()));
      }
      if (attempt.interrupted) return false;
      failures[index] = folder.has(setup, round) ? 0 : failures[index] + 1;
      if (failures[index] == most_failures_in_a_row && round < rounds)
        print_error(
            fmt::format("{} is left out from now on, until the campaign is resumed", setup.name()));
    }
  }
  if (!has_launched) {
    print_warning(fmt::format("nothing was launched, since the folder holds {} already, made {}",
                              counted(rounds * campaign.setups.size(), "launch", "launches"),
                              folder.dates()));
  }
  return true;
}

}  // namespace wirelap::cli
