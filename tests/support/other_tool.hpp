#pragma once

// Writes OTF2 traces as a tool other than wirelap might, with any calls and any faults.

#include <otf2/otf2.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>
#include <wirelap/duration.hpp>

namespace wirelap::test {

class OtherTool {
 public:
  using Event = std::function<void(OTF2_EvtWriter*, OTF2_TimeStamp)>;

  /// Its clock ticks ten times a nanosecond. The trace lies in a folder that goes with this object.
  explicit OtherTool(int ranks, std::string creator = "");
  OtherTool(const OtherTool&) = delete;
  OtherTool& operator=(const OtherTool&) = delete;
  ~OtherTool();

  /// Returns the new communicator. 0 is that of all ranks.
  std::uint32_t add_communicator(std::vector<std::uint64_t> members);

  void work(int rank, Duration time);
  void call(int rank, const std::string& name, const std::vector<Event>& events = {},
            Duration time = std::chrono::microseconds(3));

  static Event send(int to, std::uint64_t bytes, std::uint32_t tag = 0,
                    std::uint32_t communicator = 0);
  static Event receive(int from, std::uint64_t bytes, std::uint32_t tag = 0,
                       std::uint32_t communicator = 0);
  static Event isend(int to, std::uint64_t bytes, std::uint32_t tag, std::uint64_t request);
  static Event isend_done(std::uint64_t request);
  static Event irecv(std::uint64_t request);
  static Event irecv_done(int from, std::uint64_t bytes, std::uint32_t tag, std::uint64_t request);
  static Event collective(OTF2_CollectiveOp op, std::uint64_t sent, std::uint64_t received,
                          std::uint32_t communicator = 0, std::uint32_t root = 0);
  static Event icollective(std::uint64_t request);
  static Event icollective_done(OTF2_CollectiveOp op, std::uint64_t bytes,
                                std::uint32_t communicator, std::uint32_t root,
                                std::uint64_t request);

  /// Writes the trace, and returns its folder.
  [[nodiscard]] std::string save() const;

 private:
  struct Rank {
    OTF2_TimeStamp now = 1'000'000;
    std::vector<std::pair<OTF2_TimeStamp, Event>> events{};
  };

  std::filesystem::path folder_;
  std::string creator_;
  std::vector<Rank> ranks_;
  std::vector<std::vector<std::uint64_t>> communicators_;
  std::map<std::string, std::uint32_t> regions_;
};

}  // namespace wirelap::test
