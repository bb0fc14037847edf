#pragma once

// Reads an OTF2 trace, of `wirelap record` or of another tool, as each rank's MPI calls.

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <wirelap/duration.hpp>
#include <wirelap/suites/schedule/schedule.hpp>
#include <wirelap/suites/trace/call_names.hpp>

namespace wirelap::detail {

struct TracedOperation {
  /// `work` stands for a collective that a replay cannot make, such as one between two groups.
  Action::Kind kind = Action::Kind::work;
  std::uint32_t communicator = 0;  ///< An index into `Trace::communicators`.
  int peer = 0;                    ///< A rank of the job, or a root within the communicator.
  std::uint32_t tag = 0;
  std::uint64_t bytes = 0;  ///< Of a message, or of one rank's block; the mean one if they vary.
  std::vector<std::uint64_t> bytes_to{}, bytes_from{};  ///< The blocks, if they vary.
};

struct TracedEvent {
  enum Stage : unsigned char { whole, start, end, cancelled };

  Stage stage = whole;
  std::uint64_t request = 0;
  /// A send tells it at its start, and a receive or a collective only at its end.
  std::optional<TracedOperation> operation{};
  bool starts_receive = false;
};

struct TracedCall {
  std::uint16_t name = 0;   ///< An index into `Trace::calls`.
  Duration start{}, end{};  ///< Since MPI_Init returned on this rank.
  Duration work_before{};   ///< Since the last call, less what the tool took to save its buffer.
  std::uint64_t count = 1;  ///< More for a loop of polls.
  bool is_recorded = true;  ///< False if the trace lacks what the call moved.
  std::vector<TracedEvent> events{};
};

struct TracedRank {
  Duration length{};       ///< From MPI_Init to MPI_Finalize.
  Duration work_at_end{};  ///< After the last call.
  std::string why_cut{};   ///< Empty unless the recording ended before the program did.
  std::map<std::string, std::uint64_t> on_other_threads{};  ///< Counts of calls, by name.
};

struct TracedCommunicator {
  std::vector<int> members;      ///< Ranks of the job. Empty for MPI_COMM_SELF.
  std::vector<int> others = {};  ///< The second group of an intercommunicator.
};

/// Whether `path` is meant for a trace, even one that was never finished.
bool is_trace(const std::filesystem::path& path);

/// Every member throws `UsageError`, with the cause, for a trace that it cannot read.
class Trace {
 public:
  /// Reads the definitions, and no rank's events. `path` is an anchor file, or its folder.
  explicit Trace(const std::filesystem::path& path);

  /// Reads the events of `rank` alone, and keeps none of them.
  TracedRank read(int rank, const std::function<void(const TracedCall&)>& visit) const;

  [[noreturn]] void refuse(const std::string& why) const;

  std::filesystem::path path;
  std::string id;       ///< OTF2's identifier, which copies of a trace share.
  std::string creator;  ///< The tool, if it names itself.
  bool is_own = false;  ///< `wirelap record` made it.
  /// A collective's event counts a block once for each rank that gets it, and not just once.
  bool sums_blocks = false;
  std::string program;
  int ranks = 0;
  Duration length{};  ///< As its definitions state it.
  std::vector<CallName> calls;
  std::vector<TracedCommunicator> communicators;

  struct Definitions;

 private:
  std::shared_ptr<const Definitions> definitions_;
};

/// Lists counts of calls, as in "MPI_Put 12 times, MPI_Win_fence once".
std::string list_of_calls(const std::map<std::string, std::uint64_t>& counts);

}  // namespace wirelap::detail
