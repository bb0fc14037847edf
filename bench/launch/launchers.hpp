#pragma once

// What launchers and batch systems tell a process, through its environment.

#include <optional>
#include <string>

namespace wirelap::cli {

// `launch` sets these two where it starts ranks without a launcher.
inline constexpr const char* rank_variable = "WIRELAP_LAUNCHED_RANK";
inline constexpr const char* ranks_variable = "WIRELAP_LAUNCHED_RANKS";

/// What a launcher has told this process of its job.
struct Launched {
  int rank = 0;
  std::optional<int> ranks;
  const char* variable = "";  ///< The variable that holds the rank.
  bool by_srun = false;
};
/// Returns nothing if no launcher started this process.
std::optional<Launched> launched();

/// How many lower ranks share this process's host, or else a guess.
std::size_t launched_local_rank();

/// The hosts that a batch system has given this process's job; 1 outside of one.
std::size_t hosts_in_allocation();

}  // namespace wirelap::cli
