#pragma once

// Finds out which routes UCX takes. docs/reference/ucx.md tells users how.

#include <array>
#include <wirelap/plan/backend_family.hpp>
#include <wirelap/results/facts.hpp>
#include <wirelap/ucx/transport.hpp>

#include "lanes.hpp"

namespace wirelap::ucx::detail {

/// Collects the routes that this rank finds, and then joins those of all ranks.
class FoundRoutes {
 public:
  explicit FoundRoutes(Job& job) : job_(job) {}

  /// An empty `route` is left out.
  void add(const facts::Routes& kind, int peer, const std::string& route);
  /// Adds the routes and the lanes of messages.
  void add_messages(int peer, const EndpointInfo& endpoint);

  /// The facts, on rank 0. Collective.
  [[nodiscard]] Fields of_all_ranks() const;
  /// Tells, on every rank, if one of them uses TCP while its host has an RDMA NIC. Collective.
  [[nodiscard]] std::vector<std::string> warnings(const std::string& backend) const;

 private:
  Job& job_;
  std::vector<std::string> names_;
  std::vector<std::string> routes_;  ///< One for each of `names_`.
};

/// Connects each rank to one on its own host and to one on the next, and reads those endpoints.
/// Collective.
FoundRoutes find_message_routes(Worker& worker);

/// Tries each one-sided operation that `needs` asks for on those same peers. Collective.
Transport::AccessRoutes find_access_routes(Transport& transport, const Needs& needs);

/// The routes of the endpoints that an MPI has made in its own UCX. Collective.
Beneath beneath_mpi(Job& job);

}  // namespace wirelap::ucx::detail
