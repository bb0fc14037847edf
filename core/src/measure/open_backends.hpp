#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>
#include <wirelap/measure/backend_family.hpp>

namespace wirelap {

/// Keeps open the back ends of one group, and no others: an idle endpoint would hold memory and a
/// NIC's contexts, and an idle window can slow an MPI's progress. Opening and closing are
/// collective.
class OpenBackends {
 public:
  explicit OpenBackends(Job& job) : job_(job) {}

  /// Nothing happens if just these are open already, with these needs.
  void open(std::span<const BackendChoice* const> choices, Needs needs);
  /// Those of `choices` on which the group has a case to run.
  void open_for(const Group& group, std::span<const BackendChoice> choices);
  /// Also forgets their `MemoryHistory`.
  void close();

  /// Throws, on every rank, the error that kept the back end from opening.
  [[nodiscard]] Backend& at(const std::string& name) const;
  /// Adds what each open back end says of itself to what it has said before.
  void describe(std::map<std::string, Fields>& descriptions) const;
  /// Adds those that hold this rank's buffers.
  void add_numa_nodes(std::set<int>& nodes) const;

 private:
  void close_for_now();

  Job& job_;
  Needs needs_;
  std::vector<std::string> names_;
  std::map<std::string, std::unique_ptr<Backend>> open_;
  std::map<std::string, std::string> errors_;
  /// So that a back end which is opened again in each pass need not grow its workspaces size by
  /// size.
  std::map<std::pair<std::string, Needs>, MemoryHistory> histories_;
};

}  // namespace wirelap
