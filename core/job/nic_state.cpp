#include "job/nic_state.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <set>
#include <sstream>

#include "base/number.hpp"
#include "base/words.hpp"
#include "job/host.hpp"

namespace wirelap {
namespace {

using std::filesystem::path;

/// Counters that stay still on a sound link. Left out are those of flow control and congestion,
/// such as "receiver not ready", and those that rise when a connection is closed.
struct CounterFolder {
  const char* device_class;  ///< The folder in /sys/class.
  const char* folder;        ///< Within the device's folder, or within each of its ports.
  const char* names;
};

// clang-format off
constexpr auto counter_folders = std::to_array<CounterFolder>({
    {"infiniband", "counters",
     "symbol_error link_error_recovery link_downed port_rcv_errors port_rcv_remote_physical_errors "
     "port_xmit_discards local_link_integrity_errors excessive_buffer_overrun_errors"},
    // The names in hw_counters are each driver's own. These are Soft-RoCE's,
    {"infiniband", "hw_counters",
     "completer_retry_err rcvd_seq_err out_of_seq_request duplicate_request retry_exceeded_err "
     "send_err link_downed"},
    // mlx5's, which has duplicate_request too,
    {"infiniband", "hw_counters",
     "local_ack_timeout_err packet_seq_err out_of_sequence implied_nak_seq_err roce_adp_retrans "
     "req_transport_retries_exceeded rx_icrc_encapsulated"},
    // efa's,
    {"infiniband", "hw_counters",
     "retrans_timeout_events unresponsive_remote_events impaired_remote_conn_events rx_drops "
     "rdma_read_wr_err rdma_write_wr_err"},
    // bnxt_re's,
    {"infiniband", "hw_counters",
     "to_retransmits seq_err_naks_rcvd max_retry_exceeded missing_resp dup_req oos_drop_count "
     "rx_roce_errors rx_roce_discards unrecoverable_err"},
    // and irdma's.
    {"infiniband", "hw_counters",
     "tcpRetransSegs RetransSegs tcpInProtoErrors InProtoErrors ip4InDiscards ip6InDiscards"},
    // Slingshot's files hold a count, "@" and a time.
    {"cxi", "device/telemetry", "pct_spt_timeouts pct_sct_timeouts"},
    {"net", "statistics", "rx_errors rx_missed_errors tx_errors"},
});
// clang-format on

/// The folder's entries, or none if it cannot be read.
std::vector<path> entries_of(const path& folder) {
  std::error_code ignored;
  return {std::filesystem::directory_iterator(folder, ignored), {}};
}

/// A file such as /proc/net/snmp has pairs of lines: names, and then their values.
std::optional<std::int64_t> protocol_counter(const path& file, const std::string& wanted) {
  std::ifstream stream(file);
  for (std::string first, second; std::getline(stream, first) && std::getline(stream, second);) {
    std::istringstream names(first);
    std::istringstream values(second);
    for (std::string name, value; names >> name && values >> value;) {
      if (name == wanted) return leading_number<std::int64_t>(value);
    }
  }
  return std::nullopt;
}

/// TCP also sends a segment again if its receiver is merely slow to acknowledge it. The receiver
/// then reports a duplicate, so those are subtracted. So are repeated attempts to connect.
std::optional<std::int64_t> segments_lost(const path& root) {
  const auto sent_again = protocol_counter(root / "proc/net/snmp", "RetransSegs");
  const path extended = root / "proc/net/netstat";
  if (!sent_again) return std::nullopt;
  return *sent_again - protocol_counter(extended, "TCPSynRetrans").value_or(0) -
         protocol_counter(extended, "TCPDSACKRecvSegs")
             .value_or(protocol_counter(extended, "TCPDSACKRecv").value_or(0));
}

bool is_named_by(const path& nic, const std::string& domain) {
  const std::string name = nic.filename();
  return domain == name || domain.starts_with(name + "-") || domain.starts_with(name + ":");
}

bool is_ethernet(const path& nic) { return nic.parent_path().filename() == "net"; }

struct Address {
  Interface on;
  std::uint32_t mask;
  unsigned flags;
};

std::vector<Address> ip_addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return {};
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> list(first, &::freeifaddrs);
  const auto bits = [](const sockaddr* address) {
    return ntohl(reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr);
  };
  std::vector<Address> found;
  for (const ifaddrs* next = first; next != nullptr; next = next->ifa_next) {
    if (next->ifa_addr == nullptr || next->ifa_addr->sa_family != AF_INET) continue;
    found.push_back(
        {{next->ifa_name, bits(next->ifa_addr)}, bits(next->ifa_netmask), next->ifa_flags});
  }
  return found;
}

}  // namespace

std::vector<Interface> ip_interfaces() {
  std::vector<Interface> found;
  for (const Address& own : ip_addresses()) {
    if ((own.flags & (IFF_RUNNING | IFF_LOOPBACK)) == IFF_RUNNING) found.push_back(own.on);
  }
  return found;
}

std::string subnet_of(std::uint32_t address) {
  for (const Address& own : ip_addresses()) {
    if (own.on.address != address) continue;
    return fmt::format("{}/{}", ::inet_ntoa({htonl(address & own.mask)}), std::popcount(own.mask));
  }
  return "";
}

std::vector<std::string> rdma_links_that_are_up() {
  std::set<std::string> names;
  constexpr int active = 4;
  for (const path& device : entries_of("/sys/class/infiniband")) {
    for (const path& port : entries_of(device / "ports")) {
      if (read_first<int>(port / "state") == active) names.insert(device.filename());
    }
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> links_that_are_up() {
  std::vector<std::string> names = rdma_links_that_are_up();
  for (const Interface& own : ip_interfaces()) add_once(names, own.name);
  std::ranges::sort(names);
  return names;
}

std::vector<path> select_nics(NicSelection selection, const path& root) {
  std::vector<path> nics;
  for (const char* device_class : {"cxi", "infiniband", "net"})
    std::ranges::move(entries_of(root / "sys/class" / device_class), std::back_inserter(nics));
  for (const std::string& domain : selection.domains) {
    if (std::ranges::none_of(nics, [&](const path& nic) { return is_named_by(nic, domain); }))
      selection.all_rdma = selection.all_ethernet = true;
  }
  std::erase_if(nics, [&](const path& nic) {
    if (std::ranges::any_of(selection.domains, [&](auto& name) { return is_named_by(nic, name); }))
      return false;
    if (!is_ethernet(nic)) return !selection.all_rdma;
    return !selection.all_ethernet || nic.filename() == "lo" ||
           read_first<int>(nic / "carrier") != 1;
  });
  std::ranges::sort(nics);
  return nics;
}

CountersByNic read_counters(std::span<const path> nics, const path& root) {
  CountersByNic counters;
  std::vector<std::string> interfaces;
  for (const path& nic : nics) {
    if (is_ethernet(nic)) interfaces.push_back(nic.filename());
    std::vector<path> places = entries_of(nic / "ports");
    places.push_back(nic);
    for (const CounterFolder& row : counter_folders) {
      if (row.device_class != nic.parent_path().filename()) continue;
      for (const std::string& name : split(row.names, ' ')) {
        for (const path& place : places) {
          if (const auto count = read_first<std::int64_t>(place / row.folder / name))
            counters[nic.filename()][name] += *count;
        }
      }
    }
  }
  if (interfaces.empty()) return counters;
  // TCP counts for the whole host, so its counter stands under all the interfaces in question.
  if (const auto lost = segments_lost(root))
    counters[join(interfaces, ",")]["tcp_retransmits"] = *lost;
  return counters;
}

CountersByNic rises(const CountersByNic& before, const CountersByNic& after) {
  CountersByNic risen;
  for (const auto& [nic, counters] : after) {
    for (const auto& [name, now] : counters) {
      if (before.contains(nic) && before.at(nic).contains(name) && now > before.at(nic).at(name))
        risen[nic][name] = now - before.at(nic).at(name);
    }
  }
  return risen;
}

}  // namespace wirelap
