#pragma once

#include <span>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>

namespace wirelap {

/// What one rank has answered to a roll call.
struct Presence {
  bool answers = false;
  std::vector<std::string> silent_on{};   ///< Its host's interfaces on which it did not answer.
  std::vector<std::string> links_down{};  ///< Its host's links that have gone down.
};

/// What a roll call has shown. Both parts are empty if all is well.
struct Absentees {
  std::string text{};                ///< As in "h2 no longer answers".
  std::vector<std::string> hosts{};  ///< The hosts that `text` blames, or whose ranks it blames.
};

/// `by_rank` is what rank `caller` has heard.
Absentees describe_absence(std::span<const Presence> by_rank, const Placement& placement,
                           int caller);

}  // namespace wirelap
