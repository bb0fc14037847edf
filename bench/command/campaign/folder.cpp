#include "command/campaign/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <thread>
#include <wirelap/results/facts.hpp>

#include "base/number.hpp"
#include "base/words.hpp"
#include "command/recorder.hpp"
#include "files/output_file.hpp"
#include "files/read.hpp"
#include "files/write.hpp"
#include "reports/formats.hpp"

namespace wirelap::cli {

namespace fs = std::filesystem;

namespace {

constexpr const char* conditions_extension = ".setup";
constexpr std::size_t most_launches_in_all = 100'000;

std::string new_campaign_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

std::optional<Conditions> conditions_in(const fs::path& file) {
  if (std::error_code absent; !fs::exists(file, absent)) return {};
  return Conditions(read_file(file, largest_results_file));
}

void refuse_changes(const fs::path& launch, const Words& changes) {
  if (changes.empty()) return;
  throw UsageError(
      fmt::format("{} is of another set-up: {}; go back to that set-up, or name another folder",
                  launch.string(), join(changes)));
}

/// Why a finished launch failed, where its exit code is unknown or may be a signal's doing. A skip
/// is a failure if the launch has noted an error.
std::string failure_in(const Results& results, bool noted_error) {
  for (const Row& row : results.rows) {
    if (row.status == Status::failed || (row.status == Status::skipped && noted_error))
      return fmt::format("{} is {}: {}", row.key.text(), name_of(row.status), row.reason);
  }
  return "";
}

}  // namespace

AppendedFile::AppendedFile(const fs::path& file)
    : file_(file),
      descriptor_(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail();
}

void AppendedFile::add_line(const std::string& line) const {
  if (::dprintf(descriptor_, "%s\n", line.c_str()) < 0) fail();
}

void AppendedFile::fail() const {
  throw Error(fmt::format("cannot write '{}': {}", file_.string(), std::strerror(errno)));
}

CampaignFolder::CampaignFolder(fs::path path, const Campaign& campaign, std::string command,
                               const Registry& registry)
    : path_(std::move(path)),
      campaign_(campaign),
      command_(std::move(command)),
      units_(metric_units(registry)),
      families_(registry.families()) {
  if (campaign.setups.size() * campaign.manifest.launches > most_launches_in_all)
    throw UsageError(fmt::format("jobs times variants times launches are over the limit of {}",
                                 most_launches_in_all));
  check_launches();
}

const Conditions& CampaignFolder::conditions_of(const Setup& setup) {
  return conditions_.try_emplace(setup.name(), setup, families_).first->second;
}

void CampaignFolder::check_conditions(const Setup& setup, const fs::path& launch,
                                      const Fields& run) {
  if (!facts::run::setup.is_in(run)) {
    return refuse_changes(
        launch, changes_since_command(facts::run::campaign_command.text(run), setup, families_));
  }
  const Conditions& now = conditions_of(setup);
  if (facts::run::setup.text(run) == now.digest()) return;
  const auto earlier = conditions_in(fs::path(launch).replace_extension(conditions_extension));
  if (earlier) refuse_changes(launch, now.changes_since(*earlier));
  refuse_changes(launch, {"the program or a variable has changed"});
}

void CampaignFolder::check_launches() {
  const auto refuse = [&](const std::string& what) {
    throw UsageError(fmt::format("'{}' holds {}; name another folder", path_.string(), what));
  };
  bool has_own = false;
  std::vector<fs::path> folders = job_folders_in(path_);
  for (const Setup& setup : campaign_.setups) {
    if (std::ranges::count(folders, path_ / setup.name()) == 0)
      folders.push_back(path_ / setup.name());
  }
  for (const fs::path& folder : folders) {
    const auto setup = std::ranges::find(campaign_.setups, folder,
                                         [&](const Setup& own) { return path_ / own.name(); });
    const Launches launches = read_folder(folder, units_);
    for (std::size_t index = 0; index < launches.runs.size(); ++index) {
      const Fields& run = launches.runs[index].context.run;
      if (facts::run::launches.is_in(run)) continue;
      const std::string foreign = "another campaign's launches: " + launches.files[index].string();
      const std::string name = facts::run::campaign.text(run);
      if (name != campaign_.manifest.name)
        refuse(foreign + (name.empty() ? " is of none" : " is of '" + name + "'"));
      if (setup == campaign_.setups.end())
        refuse(foreign + " is of a job or variant that this one lacks");
      if (const std::string line = facts::run::launch_command.text(run); line != setup->line())
        refuse(
            fmt::format("{} is of `{}`, where this one runs `{}`", foreign, line, setup->line()));
      check_conditions(*setup, launches.files[index], run);
      if (const auto date = facts::run::date.find(run)) dates_.insert(*date);
      has_own = true;
    }
  }
  for (const Setup& setup : campaign_.setups) {
    for (const std::size_t round : unrecorded_rounds(setup)) {
      const Draft left = read_draft(setup, round);
      const auto earlier = conditions_in(file(setup, round, conditions_extension));
      if (earlier && (left.results.complete || left.saw_wrong_data))
        refuse_changes(file(setup, round, ""), conditions_of(setup).changes_since(*earlier));
    }
  }
  if (read_manifest(path_)) return;
  const Launches loose = read_folder(path_, units_);
  if (!loose.runs.empty()) refuse("other launches, such as " + loose.files.front().string());
  for (const fs::path& own : {report(), path_ / Manifest::file_name}) {
    if (std::error_code absent; !has_own && fs::exists(own, absent))
      refuse(fmt::format("a {} that is not this campaign's", own.filename().string()));
  }
}

void CampaignFolder::claim() {
  const auto make = [](const fs::path& folder) {
    if (std::error_code error; !fs::create_directories(folder, error) && error)
      throw UsageError(
          fmt::format("cannot make the folder '{}': {}", folder.string(), error.message()));
  };
  make(path_);
  lock_.emplace(path_ / ".lock");
  // The last launch of a campaign that was killed keeps the lock while it ends. A file system
  // without locks gives another error.
  const Duration deadline = monotonic_now() + time_for_launch_to_end + std::chrono::seconds(1);
  while (::flock(lock_->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (monotonic_now() > deadline)
      throw UsageError(fmt::format("a campaign is running in '{}' already", path_.string()));
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  check_launches();
  // What an earlier start has left did not take turns with the launches of this one.
  id_ = new_campaign_id();
  replace_file(path_ / Manifest::file_name, write_json(campaign_.manifest));
  for (const Setup& setup : campaign_.setups) {
    make(path_ / setup.name());
    for (const std::size_t round : unrecorded_rounds(setup)) {
      if (!has(setup, round)) record(setup, round, {.interrupted = true}, "");
      remove_draft(setup, round);
    }
  }
  id_ = new_campaign_id();
}

fs::path CampaignFolder::file(const Setup& setup, std::size_t round, const char* extension) const {
  return path_ / setup.name() / fmt::format("{}{}", round, extension);
}

bool CampaignFolder::has(const Setup& setup, std::size_t round) const {
  std::error_code absent;
  return fs::exists(file(setup, round, ".json"), absent);
}

// The path is absolute, since a launcher may start the ranks in another folder.
fs::path CampaignFolder::draft(const Setup& setup, std::size_t round) const {
  return fs::absolute(path_ / setup.name() / fmt::format(".{}.json", round));
}

std::string CampaignFolder::dates() const {
  if (dates_.size() < 2) return "at " + (dates_.empty() ? "an unknown time" : *dates_.begin());
  return fmt::format("from {} to {}", *dates_.begin(), *dates_.rbegin());
}

std::set<std::size_t> CampaignFolder::unrecorded_rounds(const Setup& setup) const {
  std::set<std::size_t> rounds;
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(path_ / setup.name(), absent)) {
    const std::string name = entry.filename();
    if (!name.starts_with('.')) continue;
    if (const auto round = leading_number<std::size_t>(name.substr(1))) rounds.insert(*round);
  }
  return rounds;
}

CampaignFolder::Draft CampaignFolder::read_draft(const Setup& setup, std::size_t round) const {
  const fs::path own = draft(setup, round);
  // Opening the folder makes NFS look again for a file that another host has made.
  const fs::directory_iterator afresh(own.parent_path());
  Draft left;
  try {
    left.results = parse_results(read_file(own, largest_results_file), own, units_);
  } catch (const UsageError& error) {
    left.why_none = error.what();
  }
  left.saw_wrong_data = std::ranges::any_of(left.results.rows, &Row::has_wrong_data) ||
                        fs::exists(own.string() + wrong_data_ending);
  return left;
}

void CampaignFolder::remove_draft(const Setup& setup, std::size_t round) const {
  for (const char* ending : {"", right_data_ending, wrong_data_ending})
    fs::remove(draft(setup, round) += ending);
  fs::remove(error_file(setup, round));
}

void CampaignFolder::prepare(const Setup& setup, std::size_t round) {
  const Conditions now(setup, families_);
  if (const Words changes = now.changes_since(conditions_of(setup)); !changes.empty())
    throw UsageError(fmt::format("while the campaign ran, {}", join(changes)));
  replace_file(file(setup, round, conditions_extension), now.text());
  replace_file(draft(setup, round) += right_data_ending, "");
}

std::string CampaignFolder::record(const Setup& setup, std::size_t round, const Ending& ending,
                                   std::string failure) {
  auto [results, why_none, saw_wrong_data] = read_draft(setup, round);
  if (ending.interrupted) {
    // A launcher that is interrupted may exit with any code.
    failure = results.complete || saw_wrong_data
                  ? failure_in(results, fs::exists(error_file(setup, round)))
                  : "";
  } else if (failure.empty() && !results.complete) {
    failure =
        why_none.empty()
            ? "its results are incomplete"
            : fmt::format("it left no results, so rank 0 may not see the folder ({})", why_none);
  }
  if (saw_wrong_data && std::ranges::none_of(results.rows, &Row::has_wrong_data))
    failure = "it saw wrong data, and could not save that row";
  const bool finished =
      results.complete && (ending.interrupted || ending.code <= static_cast<int>(ExitCode::failed));
  // Wrong data is kept however the launch ended, or a second try could hide it.
  if (finished || saw_wrong_data) {
    Fields& run = results.context.run;
    facts::run::campaign.set(run, campaign_.manifest.name);
    facts::run::campaign_id.set(run, id_);
    facts::run::campaign_command.set(run, command_);
    facts::run::job.set(run, setup.job);
    facts::run::variant.set(run, setup.variant);
    facts::run::launch_number.set(run, round);
    facts::run::launch_command.set(run, setup.line());
    facts::run::planned_launches.set(run, campaign_.manifest.launches);
    if (const auto own = conditions_in(file(setup, round, conditions_extension)))
      facts::run::setup.set(run, own->digest());
    if (!failure.empty()) facts::run::failure.set(run, failure);
    replace_file(file(setup, round, ".json"), write_json(results));
    fs::remove(file(setup, round, ".partial"));
    if (const auto date = facts::run::date.find(run)) dates_.insert(*date);
  } else {
    if (!results.rows.empty()) fs::rename(draft(setup, round), file(setup, round, ".partial"));
    if (!failure.empty()) AppendedFile(file(setup, round, failures_extension)).add_line(failure);
  }
  remove_draft(setup, round);
  return failure;
}

}  // namespace wirelap::cli
