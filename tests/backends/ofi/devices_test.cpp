// Tests device memory on libfabric, with the imitated GPU driver and the checking layer of
// strict_fabric.hpp.

#include <wirelap/ofi/transport.hpp>

#include "base/words.hpp"
#include "device/imitation.hpp"
#include "device_memory.hpp"
#include "job/distances.hpp"
#include "strict_fabric.hpp"
#include "support/ranks.hpp"
#include "survey.hpp"

namespace wirelap::test {
namespace {

constexpr int basic_duties = FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;

/// Sets `profile` on the host that gpus.xml describes. hwloc reads the variables once, when it is
/// first asked for a device.
StrictFabric on_host_with_gpus(Profile profile) {
  ::setenv("HWLOC_XMLFILE", WIRELAP_SOURCE "/tests/device/gpus.xml", 1);
  ::setenv("HWLOC_THISSYSTEM", "1", 1);
  return StrictFabric(std::move(profile));
}

}  // namespace

TEST_CASE("every test moves device memory by the rules of real providers", "[devices]") {
  const std::vector<std::pair<Profile, const char*>> cases{
      {{.name = "efa", .mr_mode = basic_duties | FI_MR_LOCAL, .hmem = Hmem::peer_memory}, "cuda"},
      {{.name = "cxi", .mr_mode = FI_MR_ENDPOINT | FI_MR_ALLOCATED, .hmem = Hmem::peer_memory},
       "rocm:host"},
      {{.name = "verbs;ofi_rxm",
        .mr_mode = basic_duties,
        .delivery = DeliveryLevel::ignored,
        .orders_reads_after_writes = true,
        .hmem = Hmem::dmabuf,
        .api_version = FI_VERSION(1, 20)},
       "host:cuda"}};
  for (const auto& [profile, memory] : cases) {
    CAPTURE(profile.name);
    const StrictFabric fabric = on_host_with_gpus(profile);
    const std::string operations = std::string("send,ssend,exchange,put,get,") + every_collective;
    const std::vector<std::pair<const char*, Settings::Text>> runs{
        {"latency", {{"op", operations}, {"sizes", "0,8,40000"}}},
        {"latency",
         {{"op", "send,allreduce"},
          {"sizes", "2500000"},
          {"mode", "blocking"},
          {"iterations", "1"}}},
        {"flood", {{"op", operations}, {"sizes", "24"}, {"completion", "local"}}},
        {"overlap", {{"op", "send,put,bcast"}, {"work", "20us"}}},
        {"stress", {{"partners", "ring,alltoall,random-pairs"}, {"patterns", "2"}}},
        {"links", {}}};
    for (auto [test, options] : runs) {
      CAPTURE(test);
      options["memory"] = memory;
      const std::vector<Row> rows = measure_on_device("ofi", test, options);
      CHECK(faults_of(rows) == "");
      for (const Row& row : rows) {
        CHECK(text_of(row.key.params, "memory") == (row.key.bytes ? memory : ""));
        CHECK(text_of(row.resolved, "inject") != "true");
        const bool reduces = row.key.op.find("reduce") != std::string::npos || row.key.op == "scan";
        CHECK(text_of(row.resolved, "reduced_on") == (reduces ? "host" : ""));
      }
    }
    CHECK(StrictFabric::breaches() == "");
  }
}

TEST_CASE("host memory beside device memory keeps an endpoint without FI_HMEM", "[devices]") {
  const StrictFabric fabric = on_host_with_gpus({.name = "efa", .hmem = Hmem::peer_memory});
  measure_on_device("ofi", "latency", {{"op", "send"}, {"memory", "host"}});
  CHECK(StrictFabric::domains(true) == 0);
  for (const char* test : {"latency", "links", "stress"}) {
    const auto rows = measure_on_device(
        "ofi", test, {{"memory", "cuda,host"}, {"mode", "blocking"}, {"samples", "6"}});
    CHECK(faults_of(rows) == "");
    if (job().rank() != 0) continue;
    for (const Row& row : rows) {
      CAPTURE(row.key.text());
      const bool on_device = row.key.params.contains("memory");
      CHECK((value(row, "vs_host") > 0) == on_device);
      if (row.key.op == "send")
        CHECK(text_of(row.resolved, "inject") == (on_device ? "false" : "true"));
    }
  }
  CHECK(StrictFabric::breaches() == "");
}

TEST_CASE("a provider that cannot take device memory gives its reason, and no figure",
          "[devices]") {
  const auto outcome = [](const Profile& profile, const char* op) {
    const StrictFabric fabric = on_host_with_gpus(profile);
    const Row row =
        measure_on_device("ofi", "latency", {{"op", op}, {"memory", "host:cuda"}}).at(0);
    CHECK(row.metrics.empty());
    CHECK(StrictFabric::breaches() == "");
    return std::string(name_of(row.status)) + ": " + row.reason;
  };
  for (const char* op : {"send", "put"}) {
    CHECK_THAT(outcome({.name = "psm3"}, op),
               says("skipped: psm3 takes no device memory") && says("PSM3_GPUDIRECT=1"));
    CHECK_THAT(outcome({.name = "efa", .hmem = Hmem::not_built}, op),
               says("skipped: ") && says("built --with-cuda"));
    CHECK_THAT(outcome({.name = "efa", .hmem = Hmem::dmabuf, .api_version = FI_VERSION(1, 17)}, op),
               says("failed: efa cannot register cuda memory") && says("libfabric 1.20 or later"));
    CHECK_THAT(
        outcome({.name = "cxi", .hmem = Hmem::neither, .api_version = FI_VERSION(1, 22)}, op),
        says("failed: cxi cannot register cuda memory") && !says("dmabuf"));
  }
}

TEST_CASE("a row tells whether device memory went direct, where the provider tells", "[devices]") {
  const auto path = [](const char* name, std::optional<bool> goes_direct,
                       std::optional<bool> emulates_reads = {}) {
    const StrictFabric fabric = on_host_with_gpus({.name = name,
                                                   .hmem = Hmem::peer_memory,
                                                   .goes_direct = goes_direct,
                                                   .emulates_reads = emulates_reads});
    std::string both = text_of(measure_on_device("ofi", "latency", {{"op", "send"}}).at(0).resolved,
                               "device_path");
    with_backend("ofi", {.buffers = {MemoryKind::cuda}}, [&](Backend& backend) {
      const auto& own =
          static_cast<BackendOf<ofi::Transport>&>(backend).net().transport().endpoint();
      both +=
          ", between hosts " +
          facts::device_path.to_stored(settle_device_path(*own.endpoint, own.config, true)).text();
    });
    return both;
  };
  CHECK(path("efa", true, false) == "unknown, between hosts direct");
  CHECK(path("efa", true, true) == "unknown, between hosts staged");
  CHECK(path("efa", true) == "unknown, between hosts unknown");
  CHECK(path("efa", false) == "unknown, between hosts staged");
  CHECK(path("cxi", std::nullopt) == "unknown, between hosts unknown");
  CHECK(path("tcp;ofi_rxm", std::nullopt) == "staged, between hosts staged");
}

TEST_CASE("a dmabuf of ROCm's is registered at the memory's offset in it", "[devices]") {
  const StrictFabric fabric = on_host_with_gpus({.name = "efa",
                                                 .mr_mode = basic_duties,
                                                 .hmem = Hmem::dmabuf,
                                                 .api_version = FI_VERSION(1, 20)});
  CHECK(faults_of(measure_on_device("ofi", "latency",
                                    {{"op", "send,put,get"}, {"memory", "rocm"}})) == "");
  CHECK(StrictFabric::breaches() == "");
}

TEST_CASE("opx gets no flag that it refuses", "[devices]") {
  const StrictFabric fabric = on_host_with_gpus(
      {.name = "opx", .hmem = Hmem::peer_memory, .takes_device_only_flag = false});
  CHECK(faults_of(measure_on_device("ofi", "latency", {{"op", "send,put"}})) == "");
  CHECK(StrictFabric::breaches() == "");
}

TEST_CASE("each rank takes its nearest device, and the NIC that is nearest to that",
          "[devices-two]") {
  const StrictFabric fabric = on_host_with_gpus(
      {.name = "efa", .nics = {{"nic0"}, {"nic1"}, {"nic2"}}, .hmem = Hmem::peer_memory});
  const auto taken = [](const Settings::Text& options) {
    CHECK(faults_of(measure_on_device("ofi", "latency", options)) == "");
    const Placement& placement = job().placement();
    CHECK(imitation::current_device() ==
          placement.devices.at("cuda").at(static_cast<std::size_t>(job().rank())).index);
    std::vector<std::string> parts;
    for (const std::size_t rank : {0U, 1U}) {
      const Nic& nic = placement.nics.at("ofi:efa").at(rank);
      parts.push_back(std::to_string(placement.devices.at("cuda").at(rank).index) + " " + nic.name +
                      " " + to_text(nic.device_distance));
    }
    return join(parts) + "; " + join(placement.device_warnings);
  };
  CHECK(taken({{"op", "send"}}) == "0 nic0 same PCI switch, 2 nic2 same host bridge; ");
  CHECK_THAT(taken({{"op", "send"}, {"device", "1,0"}}),
             says("1 nic1 same PCI switch, 0 nic0 same PCI switch; rank 1 is in another socket "
                  "than its device"));
  CHECK_THAT(taken({{"op", "send"}, {"device", "2"}, {"domain", "nic0"}}),
             says("2 nic0 other socket, 2 nic0 other socket; ranks 0 and 1 share a device"));
  CHECK_THAT(join(ofi::detail::survey()), says("nearest to cuda device 1 (same PCI switch)"));
}

TEST_CASE("a program's own collectives take their scratch memory from the device", "[devices]") {
  const StrictFabric fabric = on_host_with_gpus({.name = "efa", .hmem = Hmem::peer_memory});
  with_backend("ofi", {.buffers = {MemoryKind::cuda}}, [](Backend& backend) {
    auto& net = static_cast<BackendOf<ofi::Transport>&>(backend).net();
    const auto memory = backend.allocate_in(MemoryKind::cuda, 8);
    const Buffer number = memory->buffer().first(8);
    std::int64_t on_host = net.rank() + 1;
    copy_memory(number, {reinterpret_cast<std::byte*>(&on_host), 8});
    net.run(net.allreduce(number, number, ElementType::int64));
    copy_memory({reinterpret_cast<std::byte*>(&on_host), 8}, number);
    CHECK(on_host == net.size() * (net.size() + 1) / 2);
    detail::ScratchPool& pool = net.scratch_pool();
    const std::size_t before = pool.allocations();
    for (const MemoryKind kind :
         {MemoryKind::cuda, MemoryKind::host, MemoryKind::cuda, MemoryKind::host}) {
      std::unique_ptr<Memory> scratch = pool.take(8, kind);
      CHECK(imitation::is_device(scratch->buffer().data) == (kind == MemoryKind::cuda));
      pool.give_back(std::move(scratch));
    }
    CHECK(pool.allocations() == before + 1);  // The one new allocation was of host memory.
  });
  CHECK(StrictFabric::breaches() == "");
}

TEST_CASE("the checking layer notices device memory that is injected or has no descriptor",
          "[devices]") {
  const StrictFabric fabric = on_host_with_gpus({.name = "efa", .hmem = Hmem::peer_memory});
  const Pages pages(2, PageSize::normal, MemoryKind::cuda);
  with_backend("ofi", {}, [&](Backend& backend) {
    auto& net = static_cast<BackendOf<ofi::Transport>&>(backend).net();
    const Buffer buffer{pages.bytes().data(), 2};
    net.call(op::Exchange{{detail::ahead(net, 1), buffer.first(1)},
                          {detail::behind(net, 1), buffer.slice(1, 1)}});
  });
  CHECK(StrictFabric::breaches() ==
        "device memory has no descriptor\ndevice memory was injected\n");
}

}  // namespace wirelap::test
