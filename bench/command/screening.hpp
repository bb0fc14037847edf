#pragma once

// What `wirelap run links` leaves for a job's prolog: an exit code, and the hosts to keep clear of.

#include <map>
#include <wirelap/results/results.hpp>

#include "command/run_request.hpp"

namespace wirelap::cli {

/// Throws `UsageError` if `--fail-if-slow` or `--bad-hosts` has no use, or that file cannot be
/// written.
void check_screening_options(const RunRequest& request);
/// For each process, before the ranks meet: a host that hangs then must not leave the last verdict.
void remove_old_host_list(const RunRequest& request);

class HostScreening {
 public:
  /// Collective. Removes an earlier list, so that a run which ends without a verdict leaves none.
  HostScreening(RankProcess& process, const RunRequest& request);
  HostScreening(const HostScreening&) = delete;
  HostScreening& operator=(const HostScreening&) = delete;
  ~HostScreening() { watchdog_.on_lost({}); }

  /// For rank 0: writes the list, and returns false if the run fails for a slow link or the list.
  [[nodiscard]] bool conclude(const Results& results) const;

 private:
  [[nodiscard]] bool write(const Words& hosts) const;

  Watchdog& watchdog_;
  bool fails_if_slow_;
  std::string file_;
  std::map<std::string, std::string> node_names_;  ///< By host, where Slurm has its own name.
};

}  // namespace wirelap::cli
