#pragma once

#include <string>
#include <vector>
#include <wirelap/error.hpp>
#include <wirelap/ofi/endpoint.hpp>

namespace wirelap::ofi::detail {

/// One provider on one NIC.
struct Provider {
  std::string name;  ///< As libfabric has it: "tcp;ofi_rxm".
  std::string domain;
  std::uint32_t address_format = 0;
  bool reaches_other_hosts = true;

  /// "tcp" of "tcp;ofi_rxm".
  [[nodiscard]] std::string core() const { return name.substr(0, name.find(';')); }
  [[nodiscard]] bool uses_sockets() const;
};

/// Everything here with reliable, ordered, tagged messages, in libfabric's order of preference.
std::vector<Provider> find_providers();

/// As much of `needs` as the provider has; the offer's limits tell what is missing.
Offer negotiate(const Provider& provider, Needs needs);

/// For a positive libfabric error number.
const char* remedy_for(int error);
ExitCode exit_code_for(int error);

}  // namespace wirelap::ofi::detail
