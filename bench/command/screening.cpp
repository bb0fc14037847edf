#include "command/screening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/suites/tests/links/test.hpp>

#include "base/words.hpp"
#include "command/run_options.hpp"
#include "files/output_file.hpp"
#include "job/host.hpp"

namespace wirelap::cli {
namespace {

bool is_screening(const RunRequest& request) {
  return std::ranges::count(request.spec.tests, detail::links_test::Entry::name) > 0;
}

/// `srun --exclude` takes Slurm's names, which often lack the domain of a host's own. Collective.
std::map<std::string, std::string> slurm_names_of_hosts(Job& job) {
  std::map<std::string, std::string> names;
  std::set<std::string> distinct;
  for (int rank = 0;
       const std::string& name : job.allgather(environment("SLURMD_NODENAME").value_or(""))) {
    names[job.placement().host_name(rank++)] = name;
    distinct.insert(name);
  }
  // A launcher other than srun may hand the first node's variable to all.
  if (distinct.contains("") || distinct.size() != names.size()) names.clear();
  return names;
}

}  // namespace

void check_screening_options(const RunRequest& request) {
  for (const AnyAxis& option : std::vector<AnyAxis>{options::fail_if_slow, options::bad_hosts}) {
    if (request.arguments.has(option) && !is_screening(request))
      throw UsageError(fmt::format("--{} is for `wirelap run links`", option.name));
  }
  if (const auto file = request.arguments.find(options::bad_hosts))
    check_own_output(request, options::bad_hosts, *file);
}

void remove_old_host_list(const RunRequest& request) {
  const auto file = request.arguments.find(options::bad_hosts);
  if (!file || request.dry_run) return;
  try {
    check_screening_options(request);
    remove_file(*file);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): rank 0 checks again, and tells.
  }
}

HostScreening::HostScreening(RankProcess& process, const RunRequest& request)
    : watchdog_(process.watchdog()),
      fails_if_slow_(request.arguments.value(options::fail_if_slow)),
      file_(request.arguments.find(options::bad_hosts).value_or("")) {
  if (!is_screening(request)) return;
  Job& job = process.job();
  job.broadcast(file_);
  if (file_.empty()) return;
  if (job.rank() == 0) remove_file(file_);
  node_names_ = slurm_names_of_hosts(job);
  // Any rank may be the first to notice a loss, and rank 0 may be the one that is lost.
  watchdog_.on_lost([this](const Words& hosts) { static_cast<void>(write(hosts)); });
}

bool HostScreening::write(const Words& hosts) const {
  std::string text;
  for (const std::string& host : hosts)
    text += (node_names_.contains(host) ? node_names_.at(host) : host) + "\n";
  try {
    replace_file(file_, text);
  } catch (const Error& error) {
    print_error(error.what());
    return false;
  }
  return true;
}

bool HostScreening::conclude(const Results& results) const {
  if (!fails_if_slow_ && file_.empty()) return true;
  const detail::links_test::Screening found = detail::links_test::screening_of(results.rows);
  const auto count = [&](Status status) {
    return std::ranges::count(results.rows, status, &Row::status);
  };
  // An empty list says that all is well, which a run that failed has not shown.
  const bool has_list =
      !found.hosts.empty() || (count(Status::ok) > 0 && count(Status::failed) == 0);
  const bool is_written = file_.empty() || !has_list || write(found.hosts);
  if (!found.has_verdict)
    print_warning("no host was screened, since it takes three to compare their links");
  if (!fails_if_slow_ || found.slow.empty()) return is_written;
  print_error(join(found.slow, "; "));
  return false;
}

}  // namespace wirelap::cli
