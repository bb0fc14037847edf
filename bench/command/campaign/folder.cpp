#include "command/campaign/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <thread>
#include <wirelap/results/facts.hpp>

#include "files/output_file.hpp"
#include "files/read.hpp"
#include "files/write.hpp"
#include "reports/formats.hpp"

namespace wirelap::cli {

namespace fs = std::filesystem;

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
      units_(metric_units(registry)) {
  check_launches();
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
      has_own = true;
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
  std::random_device random;
  id_ = fmt::format("{:08x}{:08x}", random(), random());
  replace_file(path_ / Manifest::file_name, write_json(campaign_.manifest));
  for (const Setup& setup : campaign_.setups) {
    make(path_ / setup.name());
    for (std::size_t round = 1; round <= campaign_.manifest.launches; ++round) {
      if (fs::exists(draft(setup, round)) && !has(setup, round))
        record(setup, round, {.code = 128 + SIGKILL, .interrupted = true},
               "the campaign was killed during it");
    }
  }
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

std::string CampaignFolder::record(const Setup& setup, std::size_t round, const Ending& ending,
                                   std::string failure) {
  const fs::path own = draft(setup, round);
  // Opening the folder makes NFS look again for a file that another host has made.
  const fs::directory_iterator afresh(own.parent_path());
  Results results;
  try {
    results = parse_results(read_file(own, largest_results_file), own, units_);
    if (!results.complete && failure.empty()) failure = "its results are incomplete";
  } catch (const UsageError& error) {
    if (failure.empty())
      failure =
          fmt::format("it left no results, so rank 0 may not see the folder ({})", error.what());
  }
  // Wrong data is kept however the launch ended, or a second try could hide it.
  // A launcher that is interrupted may exit with the code of failed rows.
  const ExitCode worst = ending.interrupted ? ExitCode::ok : ExitCode::failed;
  const bool finished = results.complete && ending.code <= static_cast<int>(worst);
  if (finished || std::ranges::any_of(results.rows, &Row::has_wrong_data)) {
    Fields& run = results.context.run;
    facts::run::campaign.set(run, campaign_.manifest.name);
    facts::run::campaign_id.set(run, id_);
    facts::run::campaign_command.set(run, command_);
    facts::run::job.set(run, setup.job);
    facts::run::variant.set(run, setup.variant);
    facts::run::launch_command.set(run, setup.line());
    if (!failure.empty()) facts::run::failure.set(run, failure);
    replace_file(file(setup, round, ".json"), write_json(results));
    fs::remove(file(setup, round, ".partial"));
  } else {
    if (!results.rows.empty()) fs::rename(own, file(setup, round, ".partial"));
    if (ending.interrupted) failure.clear();
    if (!failure.empty()) AppendedFile(file(setup, round, failures_extension)).add_line(failure);
  }
  fs::remove(own);
  fs::remove(error_file(setup, round));
  return failure;
}

}  // namespace wirelap::cli
