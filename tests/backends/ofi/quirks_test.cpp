#include <cstring>
#include <wirelap/ofi/config.hpp>
#include <wirelap/ofi/quirks.hpp>

#include "support/ranks.hpp"

namespace wirelap::test {

TEST_CASE("a provider's quirks follow its name, its layer and libfabric's version", "[two]") {
  using namespace ofi::detail;
  CHECK(find_quirk("tcp", Quirk::keeps_few_unexpected)->limit == 64);
  CHECK(find_quirk("net", Quirk::keeps_few_unexpected)->limit == 4);
  CHECK_FALSE(has_quirk("tcp;ofi_rxm", Quirk::keeps_few_unexpected));
  CHECK(find_quirk("udp;ofi_rxd", Quirk::needs_few_in_flight)->limit == 8);

  CHECK(has_quirk("verbs", Quirk::fakes_delivery_complete));
  CHECK(has_quirk("verbs;ofi_rxm", Quirk::fakes_delivery_complete));
  CHECK(has_quirk("udp;ofi_rxd", Quirk::fakes_delivery_complete));
  CHECK_FALSE(has_quirk("tcp;ofi_rxm", Quirk::fakes_delivery_complete));
  CHECK_FALSE(has_quirk("netdir;ofi_rxm", Quirk::uses_sockets));
  CHECK_FALSE(has_quirk("", Quirk::has_no_nic));

  CHECK(find_quirk("efa", Quirk::passes_local_atomics_to_shm, FI_VERSION(2, 5)) != nullptr);
  CHECK(find_quirk("efa", Quirk::passes_local_atomics_to_shm, FI_VERSION(2, 6)) == nullptr);
}

TEST_CASE("an atomic that a provider cannot carry out is skipped with its reason", "[two]") {
  ofi::detail::EndpointConfig config;
  config.info = {fi_allocinfo(), fi_freeinfo};
  config.info->fabric_attr->prov_name = ::strdup("udp;ofi_rxd");
  config.limits.in_flight = 4;
  const auto reason = [&](op::Atomic::Kind kind, std::size_t bytes, std::size_t bytes_per_call) {
    const op::Atomic atomic{kind, 1, {.size = bytes}, {}, ElementType::int64};
    return why_unsupported(atomic, config, bytes_per_call, true);
  };
  using enum op::Atomic::Kind;
  CHECK(reason(accumulate, 64, 16) == "");
  CHECK_THAT(reason(accumulate, 72, 16), says("at most 64 bytes in flight"));
  CHECK_THAT(reason(accumulate, 8, 0), says("no such atomic"));
  CHECK(reason(fetch_add, 8, 0) == "udp;ofi_rxd crashes on atomics that fetch");
  config.limits.without_atomics = "none at all";
  CHECK(reason(fetch_add, 8, 0) == "none at all");
}

TEST_CASE("an accumulate's row tells how its arrival was confirmed", "[two]") {
  const auto method = [](const char* backend, const char* completion) {
    const auto rows = measure(
        "latency",
        {{"backend", backend}, {"op", "accumulate"}, {"sizes", "8"}, {"completion", completion}});
    return text_of(rows.at(0).resolved, "completion");
  };
  CHECK(method("ofi:shm", "remote") == "read-back");
  CHECK(method("ofi:tcp;ofi_rxm", "remote") == "acknowledged");
  CHECK(method("ofi:tcp;ofi_rxm", "local") == "local");
}

}  // namespace wirelap::test
