#include "command/campaign/rounds.hpp"

#include <fmt/format.h>

#include <fstream>
#include <wirelap/text/units.hpp>

#include "reports/text_grid.hpp"

namespace wirelap::cli {
namespace {

/// So that a job which always hangs does not use up the allocation.
constexpr int most_failures_in_a_row = 3;

/// The log's first error of wirelap's from `start` on, or else its first line that says anything.
std::string complaint_in(const std::filesystem::path& log, std::uintmax_t start) {
  constexpr std::string_view ours = "wirelap: ";
  constexpr std::size_t longest = 400;
  std::ifstream stream(log);
  stream.seekg(static_cast<std::streamoff>(start));
  std::string first;
  for (std::string line; std::getline(stream, line);) {
    // A launcher may run the ranks' lines together.
    const std::size_t at = line.rfind(ours);
    if (at != std::string::npos && !line.substr(at + ours.size()).starts_with("warning"))
      return line.substr(at + ours.size(), longest);
    if (first.empty() && at == std::string::npos &&
        line.find_first_not_of("-= \r") != std::string::npos)
      first = line;
  }
  const bool is_table = first.starts_with("wirelap ") || first.starts_with("# wirelap");
  return is_table ? "" : first.substr(0, longest);
}

struct Attempt {
  bool interrupted = false;
  std::string failure;
};

Attempt launch_once(const Task& task, std::size_t round, Duration patience, CampaignFolder& folder,
                    const HeldSignals& signals) {
  const std::filesystem::path draft = folder.draft(task, round);
  const std::filesystem::path log_file = folder.file(task, round, ".log");
  const AppendedFile log(log_file);
  log.add_line("$ " + task.line());
  const std::uintmax_t log_start = std::filesystem::file_size(log_file);
  Words words = task.words();
  words.insert(words.end(), {"-o", draft});

  // Rank 0 saves or touches the draft every few seconds, for as long as it sees progress.
  Duration last_sign = monotonic_now();
  auto last_saved = std::filesystem::file_time_type::min();
  const Ending ending = supervise({words, log.descriptor(), log.descriptor()}, signals, [&] {
    std::error_code absent;
    const auto saved = std::filesystem::last_write_time(draft, absent);
    if (std::exchange(last_saved, saved) != saved) last_sign = monotonic_now();
    return monotonic_now() - last_sign > patience;
  });

  std::string failure;
  if (ending.hung) {
    failure =
        fmt::format("it hung, and was ended after {} without progress (the key timeout sets that)",
                    format_seconds(seconds(patience)));
  } else if (ending.code != 0) {
    const std::string complaint = printable(complaint_in(log_file, log_start));
    failure = describe_exit(ending.code) + (complaint.empty() ? "" : ": " + complaint);
  }
  failure = folder.record(task, round, ending, failure);
  if (!failure.empty()) log.add_line("The launch failed: " + failure);
  return {ending.interrupted, failure};
}

}  // namespace

bool run_rounds(const Campaign& campaign, std::span<const Estimate> estimates,
                CampaignFolder& folder, bool quiet) {
  const HeldSignals signals;
  const std::size_t rounds = campaign.manifest.launches;
  const std::size_t variants = campaign.manifest.variants.size();
  std::vector<int> failures(campaign.tasks.size());
  for (std::size_t round = 1; round <= rounds; ++round) {
    for (std::size_t turn = 0; turn < campaign.tasks.size(); ++turn) {
      // A job's variants take turns to go first.
      const std::size_t index = turn - turn % variants + (turn + round - 1) % variants;
      const Task& task = campaign.tasks[index];
      if (folder.has(task, round) || failures[index] == most_failures_in_a_row) continue;
      if (!quiet) print_error(fmt::format("round {} of {}: {}", round, rounds, task.name()));
      const Attempt attempt = launch_once(task, round, estimates[index].patience, folder, signals);
      if (!attempt.failure.empty()) {
        print_error(fmt::format("launch {} of {} FAILED: {}; its output is in {}", round,
                                task.name(), attempt.failure,
                                folder.file(task, round, ".log").string()));
      }
      if (attempt.interrupted) return false;
      failures[index] = folder.has(task, round) ? 0 : failures[index] + 1;
      if (failures[index] == most_failures_in_a_row && round < rounds)
        print_error(
            fmt::format("{} is left out from now on, until the campaign is resumed", task.name()));
    }
  }
  return true;
}

}  // namespace wirelap::cli
