#pragma once

#include <vector>
#include <wirelap/suites/bsp.hpp>

#include "axes.hpp"

namespace wirelap::detail::bsp_test {

enum class Call : unsigned char { put, get, send };

/// An h-relation: the calls by which each rank sends h doubles, spread over the others, and their
/// data.
class Relation {
 public:
  Relation(const Case& planned, int rank, Call call);

  [[nodiscard]] bool empty() const { return out_.empty(); }
  void fill(std::uint64_t seed);
  std::optional<std::string> check();

  void register_areas(bsp::Superstep& process);
  /// The calls before a sync.
  void issue(bsp::Superstep& process);
  /// The calls after it, which take the messages that have come.
  void collect(bsp::Superstep& process);

 private:
  /// What goes to, or comes from, the rank `shift` places on. It lies at the same offset there.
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
