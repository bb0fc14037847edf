#pragma once

// Which providers libfabric has on this host, and what each can be asked for.

#include <string>
#include <vector>
#include <wirelap/ofi/config.hpp>
#include <wirelap/ofi/quirks.hpp>

namespace wirelap::ofi::detail {

/// One provider on one NIC.
struct Provider {
  std::string name;  ///< libfabric's name, such as "tcp;ofi_rxm".
  std::string domain;
  std::uint32_t address_format = 0;
  bool reaches_other_hosts = true;
  // The remaining fields describe the NIC, and are empty or 0 where libfabric reports nothing.
  std::string device{};  ///< The kernel's name for the NIC. Several domains may share a NIC.
  std::string network{};
  std::string pci{};
  std::string ip_address{};  ///< The bytes of the sockaddr, for a socket provider.
  std::uint64_t bits_per_second = 0;
  bool link_is_down = false;

  /// The core provider's name: "tcp" for "tcp;ofi_rxm".
  [[nodiscard]] std::string core() const { return name.substr(0, name.find(';')); }
  [[nodiscard]] bool has(Quirk quirk) const { return has_quirk(name, quirk); }
  [[nodiscard]] bool on_loopback() const { return domain == "lo"; }
  /// Whether the domain names several NICs, as psm3's "autoselect_one:irdma0;irdma1" does.
  [[nodiscard]] bool stands_for_several() const { return domain.find(';') != std::string::npos; }
  [[nodiscard]] bool runs_over_sockets() const;
};

/// What to ask of fi_getinfo beyond ordered, tagged messages.
struct ProviderRequest {
  std::uint64_t caps = 0;
  std::uint64_t order = 0;
  std::uint64_t op_flags = 0;
};

/// The lower of the headers' version and the library's.
std::uint32_t api_version();

/// This host's providers with reliable, ordered, tagged messages, in libfabric's order of
/// preference.
std::vector<Provider> find_providers();

/// What the provider answers to `request`, or null if it cannot meet it.
Info request_info(const Provider& provider, const ProviderRequest& request);

/// Asks the provider for as much of `needs` as it has. The result's `limits` say what is missing.
/// Throws `Unsupported` if device memory is needed and the provider takes none.
EndpointConfig negotiate(const Provider& provider, Needs needs);

}  // namespace wirelap::ofi::detail
