#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>
#include <wirelap/measure/registry.hpp>

namespace wirelap {

/// One item of `--backend`.
struct BackendRequest {
  const BackendFamily* family;
  std::string variant;
};

/// Reads `--backend`, without asking any library. Throws `UsageError`. Without `launched`, the
/// launcher's own back end is not to be had.
std::vector<BackendRequest> requested_backends(const Registry& registry, const Options& options,
                                               bool launched);

/// For each request, the best choice that every rank has. Collective; throws on all ranks.
std::vector<BackendChoice> choose_backends(Job& job, std::span<const BackendRequest> requests,
                                           const Options& options, const Placement& placement);

/// Keeps open the back ends of one group, and no others. Every call is collective.
class OpenBackends {
 public:
  OpenBackends(Job& job, std::vector<BackendChoice> choices)
      : job_(job), choices_(std::move(choices)) {}

  void open(const std::vector<std::string>& names, Needs needs);
  void open_for(const Group& group);
  void close();

  /// Throws, on every rank, the error that kept the back end from opening.
  [[nodiscard]] Backend& at(const std::string& name) const;
  [[nodiscard]] const BackendChoice& choice(const std::string& name) const;
  /// What each back end has said of itself so far.
  [[nodiscard]] const std::map<std::string, Fields>& descriptions() const { return descriptions_; }
  void note_descriptions();

 private:
  Job& job_;
  std::vector<BackendChoice> choices_;
  Needs needs_;
  std::vector<std::string> names_;
  std::map<std::string, std::unique_ptr<Backend>> open_;
  std::map<std::string, std::string> errors_;
  std::map<std::string, Fields> descriptions_;
};

}  // namespace wirelap
