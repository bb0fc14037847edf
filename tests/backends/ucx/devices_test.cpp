// Tests device memory on UCX with the imitated GPU driver. The real UCX moves the data, behind a
// layer that takes device addresses as a UCX with GPU support does.

#include <wirelap/ucx/library.hpp>

#include "device/imitation.hpp"
#include "support/ranks.hpp"

namespace wirelap::test {
namespace {

using ucx::detail::ucp;

class UcxWithGpus {
 public:
  explicit UcxWithGpus(unsigned minor) {
    using imitation::host_view;
    ucx::detail::load();
    real = ucp;
    release = minor;
    mapped_on_device = 0;
    ucp.get_version = [](unsigned* major, unsigned* own_minor, unsigned* /*patch*/) {
      *major = 1;
      *own_minor = release;
    };
    ucp.context_query = [](ucp_context_h context, ucp_context_attr_t* attributes) {
      const ucs_status_t status = real.context_query(context, attributes);
      attributes->memory_types |= 1U << UCS_MEMORY_TYPE_CUDA | 1U << UCS_MEMORY_TYPE_ROCM;
      return status;
    };
    ucp.mem_map = [](ucp_context_h context, const ucp_mem_map_params_t* given, ucp_mem_h* handle) {
      ucp_mem_map_params_t params = *given;
      const bool is_device = imitation::is_device(params.address);
      imitation::require(is_device == (params.memory_type != UCS_MEMORY_TYPE_HOST),
                         "ucp_mem_map was told the wrong type of memory");
      mapped_on_device += is_device ? 1 : 0;
      params.address = host_view(params.address);
      params.memory_type = UCS_MEMORY_TYPE_HOST;
      return real.mem_map(context, &params, handle);
    };
    ucp.tag_send_nbx = [](ucp_ep_h to, const void* data, auto... rest) {
      return real.tag_send_nbx(to, host_view(data), rest...);
    };
    ucp.tag_send_sync_nbx = [](ucp_ep_h to, const void* data, auto... rest) {
      return real.tag_send_sync_nbx(to, host_view(data), rest...);
    };
    ucp.tag_recv_nbx = [](ucp_worker_h worker, void* data, auto... rest) {
      return real.tag_recv_nbx(worker, host_view(data), rest...);
    };
    ucp.put_nbx = [](ucp_ep_h to, const void* data, std::size_t bytes, std::uint64_t at,
                     auto... rest) {
      return real.put_nbx(to, host_view(data), bytes, host_view(at), rest...);
    };
    ucp.get_nbx = [](ucp_ep_h from, void* data, std::size_t bytes, std::uint64_t at, auto... rest) {
      return real.get_nbx(from, host_view(data), bytes, host_view(at), rest...);
    };
  }
  UcxWithGpus(const UcxWithGpus&) = delete;
  UcxWithGpus& operator=(const UcxWithGpus&) = delete;
  ~UcxWithGpus() { ucp = real; }

  static inline int mapped_on_device = 0;

 private:
  static inline ucx::detail::Functions real;
  static inline unsigned release = 0;
};

}  // namespace

TEST_CASE("ucx moves device memory in every test, and never touches it itself", "[devices]") {
  const UcxWithGpus layer(22);
  const char* memory = GENERATE("cuda", "rocm:host");
  const std::vector<std::pair<const char*, Settings::Text>> runs{
      {"latency", {{"op", "send,ssend,exchange,put,get,collectives"}, {"sizes", "0,8,40000"}}},
      {"flood", {{"op", "send,put,get,allreduce"}, {"completion", "local"}}},
      {"overlap", {{"op", "send,put"}, {"work", "20us"}}},
      {"stress", {}},
      {"links", {}}};
  for (auto [test, options] : runs) {
    CAPTURE(test, memory);
    options["memory"] = memory;
    CHECK(faults_of(measure_on_device("ucx", test, options)) == "");
  }
  CHECK(job().any(UcxWithGpus::mapped_on_device > 0));
}

TEST_CASE("ucx skips what this UCX cannot do with device memory, and says why", "[devices-two]") {
  const auto reason_for = [](const char* op) {
    const Row row = measure_on_device("ucx", "latency", {{"op", op}}).front();
    CHECK(row.status == Status::skipped);
    return row.reason;
  };
  CHECK_THAT(reason_for("send"), says("this UCX takes no cuda memory"));
  const UcxWithGpus layer(15);
  CHECK_THAT(reason_for("put"), says("before 1.16"));
  CHECK_THAT(reason_for("fetch-add"), says("cannot reach a GPU's memory"));
}

}  // namespace wirelap::test
