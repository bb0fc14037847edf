#include "command/campaign/estimate.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <wirelap/text/units.hpp>

#include "base/command_line.hpp"
#include "base/number.hpp"
#include "base/over_limit.hpp"
#include "base/words.hpp"
#include "command/campaign/own_command.hpp"
#include "command/forecast.hpp"
#include "command/run_request.hpp"
#include "plan/selection.hpp"
#include "reports/text_grid.hpp"
#include "verdicts/coverage.hpp"

namespace wirelap::cli {
namespace {

constexpr double seconds_to_start = 1;

/// The count after any of `flags`, as in "-n 4", "-n4" or "--ntasks=4".
std::optional<int> count_after(const Words& words, std::initializer_list<std::string_view> flags) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    for (const std::string_view flag : flags) {
      std::string_view rest = words[index];
      if (!rest.starts_with(flag)) continue;
      rest.remove_prefix(
          std::min(rest.size(), flag.size() + (rest.find('=') == flag.size() ? 1 : 0)));
      if (rest.empty() && index + 1 < words.size()) rest = words[index + 1];
      if (const std::optional<int> count = number_in<int>(rest); count > 0) return count;
    }
  }
  return std::nullopt;
}

struct JobSize {
  int ranks = 0;
  int hosts = 1;
  bool tells_ranks = true;
  bool tells_hosts = false;
  bool may_choose_hosts =
      false;  ///< The launcher may place the ranks in a way that is not read here.
};

/// The size of a launcher's job, as far as the usual flags of srun and mpirun tell.
JobSize size_under(Words launcher, int usual_ranks) {
  // The words before the launcher itself, as in "nice -n 10 mpirun", count nothing.
  const auto starts_ranks = std::ranges::find_if(launcher, [](const std::string& word) {
    return std::ranges::any_of(std::array{"srun", "mpirun", "mpiexec"}, [&](const char* name) {
      return std::filesystem::path(word).filename().string().starts_with(name);
    });
  });
  const bool is_known = starts_ranks != launcher.end();
  const bool is_srun = is_known && starts_ranks->ends_with("srun");
  if (is_known) launcher.erase(launcher.begin(), starts_ranks);
  constexpr int most = 1'000'000;
  const int hosts = is_srun ? count_after(launcher, {"-N", "--nodes"}).value_or(0) : 0;
  const std::optional<int> each = count_after(launcher, {"--ntasks-per-node"});
  const std::optional<int> all = count_after(launcher, {"-n", "-np", "--np", "--ntasks"});
  const int usual = hosts > 0
                        ? static_cast<int>(std::min(1.0 * hosts * each.value_or(1), 1.0 * most))
                        : usual_ranks;
  const int ranks = std::min(most, all.value_or(usual));
  const auto chooses_hosts = [](const std::string& word) {
    return std::ranges::any_of(std::array{"host", "node", "map", "ppn", "machine"},
                               [&](const char* part) {
                                 return word.starts_with('-') && word.find(part) != word.npos;
                               }) ||
           word == "-H" || word == "-f" || word == "-w" || word.starts_with("-N");
  };
  // With a colon, mpirun starts several sets of ranks.
  return {ranks, std::clamp(hosts, 1, ranks),
          is_known && (all || (hosts > 0 && each)) && std::ranges::count(launcher, ":") == 0,
          hosts > 0, hosts == 0 && (!is_known || std::ranges::any_of(launcher, chooses_hosts))};
}

/// The groups that `request` would have on hosts that are not known yet. No back end is asked.
std::vector<Group> sketch_groups(const Registry& registry, const RunRequest& request,
                                 JobSize size) {
  Placement placement;
  placement.one_machine = size.hosts == 1;
  placement.memory = UINT64_MAX;
  for (int host = 0; host < size.hosts; ++host) placement.hosts.push_back(std::to_string(host));
  for (std::int64_t rank = 0; rank < size.ranks; ++rank)
    placement.host_of.push_back(static_cast<int>(rank * size.hosts / size.ranks));
  Plan plan{request.spec};
  for (const auto& [family, provider] : select_backends(registry, request.spec.settings))
    plan.backends.push_back({family->name + (provider.empty() ? "" : ":" + provider)});
  return request.make_groups(plan, placement);
}

/// Nothing tells how long the user's program takes, or that it is making progress.
Estimate estimate_of_command(const Setup& setup) {
  const JobSize size = setup.launcher.empty() ? JobSize{1} : size_under(setup.launcher, 0);
  Estimate result{seconds_to_start};
  result.patience = setup.timeout.value_or(Duration::max());
  result.ranks = size.tells_ranks ? size.ranks : 0;
  result.tells_ranks = size.tells_ranks;
  result.may_choose_hosts = size.may_choose_hosts;
  if (size.tells_hosts) result.hosts = static_cast<std::size_t>(size.hosts);
  result.rows = {{.key = key_of_command(setup, result.ranks), .verified = false}};
  return result;
}

std::string roughly(double seconds) {
  if (seconds < 100) return format_number(seconds, 2) + " s";
  return seconds < 6000 ? format_number(seconds / 60, 2) + " min"
                        : format_number(seconds / 3600, 2) + " h";
}

}  // namespace

Estimate estimate(const Registry& registry, const Setup& setup, int usual_ranks) {
  if (setup.is_own_command()) return estimate_of_command(setup);
  Estimate result{seconds_to_start};
  Duration timeout = Settings().value(axes::timeout);
  // Another build may have other options, and a launcher's ranks are only a guess.
  std::string* complaint = setup.program ? &result.doubt : &result.fault;
  try {
    const auto request_of = setup.command == "osu"   ? request_of_osu
                            : setup.command == "imb" ? request_of_imb
                                                     : request_of_run;
    const RunRequest request = request_of(registry, setup.arguments);
    if (request.dry_run) throw UsageError("--dry-run would measure nothing");
    timeout = request.job.timeout;
    const JobSize size = setup.launcher.empty() ? JobSize{request.job.ranks}
                                                : size_under(setup.launcher, usual_ranks);
    result.ranks = size.ranks;
    result.tells_ranks = size.tells_ranks;
    result.may_choose_hosts = size.may_choose_hosts;
    if (size.tells_hosts) result.hosts = static_cast<std::size_t>(size.hosts);
    if (!setup.launcher.empty()) complaint = &result.doubt;
    std::vector<Group> plan = sketch_groups(registry, request, size);
    result.seconds += expected_seconds(plan);
    if (!request.depends_on_hosts.empty()) {
      result.doubt = setup.place + ": " + request.depends_on_hosts;
      plan.clear();
    }
    for (const Group& group : plan) {
      for (const Case& planned : group.cases)
        result.rows.push_back({.key = planned.row_key.value_or(planned.key),
                               .status = planned.skip.empty() ? Status::ok : Status::skipped,
                               .verified = group.sampling.verify});
    }
  } catch (const OverLimit& error) {
    throw UsageError(fmt::format("{}: {}", setup.place, error.what()));
  } catch (const UsageError& error) {
    *complaint = fmt::format(
        "{}: {}{}", setup.place,
        result.ranks > 0 ? "on " + counted(static_cast<std::size_t>(result.ranks), "rank") + ", "
                         : "",
        error.what());
  }
  const bool is_path = setup.program.value_or("").find('/') != std::string::npos;
  if (is_path && ::access(setup.program->c_str(), X_OK) != 0)
    result.doubt =
        fmt::format("variant {}: there is no program '{}' here", setup.variant, *setup.program);
  // The ranks give up after their own timeout. The campaign's is for a launcher that hangs.
  result.patience =
      setup.timeout.value_or(std::max<Duration>(5 * timeout, std::chrono::seconds(20)) +
                             std::chrono::seconds(std::llround(std::min(result.seconds, 1e8))));
  return result;
}

Words hopeless_clauses(const Registry& registry, const Campaign& campaign,
                       std::span<const Estimate> estimates) {
  Words warnings;
  for (Clause clause : campaign.clauses) {
    // Only the run itself settles a clause's other selectors.
    std::erase_if(clause.selects, [](const auto& own) {
      return own.first != "test" && own.first != "op" && own.first != "mode" &&
             own.first != axes::memory_kinds.name;
    });
    bool covered = false;
    bool unverified = false;
    for (std::size_t index = 0; index < estimates.size(); ++index) {
      const Setup& setup = campaign.setups[index];
      if (!covers_job(clause, {.job = setup.job, .variant = setup.variant})) continue;
      covered = covered || estimates[index].rows.empty();
      for (const Row& row : estimates[index].rows) {
        if (!covers_size(clause, row.key) || covers_series(clause, row, registry) == Known::no)
          continue;
        covered = true;
        unverified =
            unverified || (clause.needs_verified && row.verified == false && row.key.bytes);
      }
    }
    if (covered && !unverified) continue;
    warnings.push_back(fmt::format(
        "{}, line {}: '{}' will be missed, since {}", clause.file, clause.line, clause.name,
        covered ? "its job does not verify the data; osu needs -c" : "no job has such a row"));
  }
  return warnings;
}

std::string describe_campaign(const Campaign& campaign, std::span<const Estimate> estimates,
                              const CampaignFolder& folder) {
  const Manifest& manifest = campaign.manifest;
  std::string text;
  std::size_t all = 0;
  double seconds = 0;
  for (std::size_t index = 0; index < campaign.setups.size(); ++index) {
    const Setup& setup = campaign.setups[index];
    const Estimate& own = estimates[index];
    std::size_t left = 0;
    for (std::size_t round = 1; round <= manifest.launches; ++round)
      left += folder.has(setup, round) ? 0U : 1U;
    all += left;
    seconds += static_cast<double>(left) * own.seconds;
    Words words = setup.words();
    if (!setup.is_own_command())
      words.insert(words.end(), {"-o", folder.file(setup, 1, "").replace_filename("N.json")});
    text += fmt::format("{}: {} of {}{}\n  {}\n", setup.name(), counted(left, "launch", "launches"),
                        setup.is_own_command() ? "your program, whose own time is not counted below"
                                               : "about " + roughly(own.seconds),
                        own.ranks > 0 ? fmt::format(", for {} ranks", own.ranks) : "",
                        printable(shell_line(words)));
  }
  const std::size_t done = campaign.setups.size() * manifest.launches - all;
  return text + "\n" +
         paragraph(fmt::format(
             "{}: {}{}{}. Expected time: about {}, on a fast "
             "fabric and with {} to start "
             "each launch. Book twice that.",
             manifest.name, counted(all, "launch", "launches"),
             done > 0 ? fmt::format(" beside the {} that are done", done) : "",
             campaign.clauses.empty() ? "" : ", and " + counted(campaign.clauses.size(), "clause"),
             roughly(seconds), format_seconds(seconds_to_start)));
}

}  // namespace wirelap::cli
