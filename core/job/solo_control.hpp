#pragma once

#include <wirelap/job/control.hpp>

namespace wirelap {

/// The control plane of a job of one rank.
class SoloControl : public Control {
 public:
  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int size() const override { return 1; }
  void broadcast(std::string& /*bytes*/) override {}
  std::vector<std::string> gather(const std::string& bytes) override { return {bytes}; }
  void reduce(std::span<double> /*values*/, Reduction /*how*/) override {}
  void announce_progress() override {}
  bool heard_progress() override { return false; }
};

}  // namespace wirelap
