#pragma once

#include <string>
#include <vector>
#include <wirelap/job/control.hpp>

namespace wirelap {

/// The control plane's collectives, over ordered messages between the neighbours of a tree.
class TreeControl : public Control {
 public:
  void broadcast(std::string& bytes) override;
  std::vector<std::string> gather(const std::string& bytes) override;
  void reduce(std::span<double> values, Reduction how) override;

 protected:
  /// The tree is binomial unless these are overridden. Each subtree must be a run of consecutive
  /// ranks that starts at its root, and children must be in rank order.
  [[nodiscard]] virtual int parent() const;
  [[nodiscard]] virtual std::vector<int> children() const;

  /// `send` and `receive` wait until they are done, and call `idle` meanwhile.
  virtual void send(int to, const std::string& bytes) = 0;
  virtual std::string receive(int from) = 0;
};

}  // namespace wirelap
