#pragma once

// Where a recorded application's time went.

#include <map>
#include <string>
#include <vector>
#include <wirelap/suites/trace/trace.hpp>

namespace wirelap {

struct Profile {
  /// Summed over all ranks. The bytes are those of messages, of an all-to-all's blocks for other
  /// ranks, and of one block of any other collective.
  struct Total {
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    double seconds = 0;
    std::uint64_t blocks = 0;  ///< The bytes of one message or block of each operation.
  };
  /// An operation as `--op` names it, and the power of two that its sizes reach.
  using SizeClass = std::pair<std::string, std::uint64_t>;
  struct Rank {
    double length = 0;
    double communication = 0;
    double uncovered = 0;  ///< The part of that whose traffic the trace lacks.

    [[nodiscard]] double work() const { return length - communication; }
  };

  /// Reads each rank's events in turn. Throws `UsageError`.
  explicit Profile(const std::filesystem::path& path);

  /// The sum of `member` over the ranks.
  [[nodiscard]] double sum_of(double Rank::* member) const;

  detail::Trace trace;
  std::vector<Rank> ranks;
  std::map<std::string, Total> by_call;
  std::map<SizeClass, Total> by_size;
  std::map<std::pair<int, int>, Total> by_pair;  ///< By their sender and their receiver.
  std::map<std::string, std::uint64_t> uncovered_calls;
  std::map<std::string, std::uint64_t> on_other_threads;
  std::map<std::string, std::vector<int>> cut_ranks;  ///< By the reason.
};

std::string write_table(const Profile& profile);
std::string write_html(const Profile& profile);
std::string write_json(const Profile& profile);

}  // namespace wirelap
