#pragma once

#include <vector>
#include <wirelap/suites/bsp.hpp>

#include "axes.hpp"

namespace wirelap::detail::bsp_test {

enum class Call : unsigned char { put, get, send };

/// An h-relation, in which each rank sends h doubles, spread over the other ranks. The class makes
/// the BSP calls, and owns and checks their data.
class Relation {
 public:
  Relation(const Case& planned, int rank, Call call);

  [[nodiscard]] bool empty() const { return out_.empty(); }
  void fill(std::uint64_t seed);
  std::optional<std::string> check();

  void register_areas(bsp::Superstep& process);
  /// Makes a superstep's puts, gets or sends. Call it before the sync.
  void issue(bsp::Superstep& process);
  /// Takes the messages that have arrived out of the queue. Call it after the sync.
  void collect(bsp::Superstep& process);

 private:
  /// The data for rank + `shift`, or for a get from it. `offset` is the same on both ranks.
  struct Share {
    int shift;
    std::size_t offset;
    std::size_t bytes;
  };

  void expect(Expectation& expected);

  Call call_;
  int rank_;
  int ranks_;
  bool word_by_word_;
  std::vector<Share> shares_;
  std::vector<std::byte> out_;
  std::vector<std::byte> in_;
  Payload payload_;
};

}  // namespace wirelap::detail::bsp_test
