#pragma once

#include <exception>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>
#include <wirelap/plan/backend_family.hpp>

namespace wirelap {

/// Keeps open the back ends of one group, and no others: an idle endpoint would hold memory and a
/// NIC's contexts, and an idle window can slow an MPI's progress. A back end is open once for each
/// kind of memory, so that what a device needs changes no figure of the host's. Opening and closing
/// are collective.
class OpenBackends {
 public:
  explicit OpenBackends(Job& job) : job_(job) {}

  /// Opens `choice` alone. Nothing happens if it alone is open already, with these needs.
  Backend& open(const BackendChoice& choice, Needs needs);
  /// Opens those of `choices` on which the group has a case to run.
  void open_for(const Group& group, std::span<const BackendChoice> choices);
  /// Closes all back ends, and forgets their `MemoryHistory`.
  void close();

  /// The case's back end. If that could not be opened, this throws its error, on every rank.
  [[nodiscard]] Backend& of(const Case& planned) const;
  /// Adds what each open back end says of itself to what it has said before.
  void describe(std::map<std::string, Fields>& descriptions) const;
  /// Adds the NUMA nodes that hold this rank's buffers.
  void add_numa_nodes(std::set<int>& nodes) const;

 private:
  /// A back end's name, and the memory that it is open for.
  using Key = std::pair<std::string, MemoryKinds>;

  void open_all(const std::vector<Key>& keys, std::span<const BackendChoice> choices, Needs needs);
  std::unique_ptr<Backend> open_one(const BackendChoice& choice, MemoryKinds kinds);
  [[nodiscard]] Backend& at(const Key& key) const;
  void close_for_now();

  Job& job_;
  Needs needs_;
  std::vector<Key> keys_;
  std::map<Key, std::unique_ptr<Backend>> open_;
  std::map<Key, std::exception_ptr> errors_;
  /// Kept so that a back end which is reopened in each pass need not grow its workspaces size by
  /// size.
  std::map<std::pair<Key, Needs>, MemoryHistory> histories_;
};

}  // namespace wirelap
