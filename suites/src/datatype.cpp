#include <fmt/format.h>

#include <climits>
#include <cstring>
#include <wirelap/suites/workloads/datatype.hpp>
#include <wirelap/transport/pages.hpp>

#include "settings.hpp"
#include "tests.hpp"

namespace wirelap {
namespace {

using detail::Method;

constexpr std::array<std::pair<const char*, const char*>, 3> shape_defaults{
    {{"count", "1000"}, {"block", "1"}, {"stride", "24"}}};

Strided shape_of(const Fields& params) {
  const auto number = [&](std::size_t index) {
    return parse_count(text_of(params, shape_defaults[index].first, shape_defaults[index].second));
  };
  return {number(0), number(1), number(2)};
}

std::vector<Group> plan_datatype(const PlanRequest& request) {
  Fields params;
  for (const auto& [name, otherwise] : shape_defaults) {
    const auto value = request.options.get(name, otherwise,
                                           [](auto text) { return parse_count(text, 1, INT_MAX); });
    if (std::to_string(value) != otherwise) params[name] = value;
  }
  const Strided shape = shape_of(params);
  if (shape.block > shape.stride) {
    throw UsageError(fmt::format("--block: blocks of {} doubles would overlap at a --stride of {}",
                                 shape.block, shape.stride));
  }
  const double doubles = static_cast<double>(shape.count) * static_cast<double>(shape.stride);
  if (doubles >= 1e18) throw UsageError("--count times --stride is too large for 63 bits of bytes");
  if (const auto pairs = chosen_pairs(request)) params["pairs"] = *pairs;

  std::vector<Case> models;
  for (const OperationEntry* method : request.operations) {
    // Two strided buffers, two packed ones, and at worst a record for each block.
    models.push_back(
        {.key = {.op = method->name, .bytes = shape.payload(), .params = params},
         .memory = 2 * (8 * doubles + static_cast<double>(shape.payload())) +
                   (method->name == "iovec" ? 256.0 * static_cast<double>(shape.count) : 0),
         .skip = without_two_ranks(request.placement.ranks())});
  }
  Group group = request.group(models, {}, [](const Case&) { return true; });
  group.compare("vs_contiguous", [](CaseKey& key) { key.op = "contiguous"; });
  return {group};
}

/// Calls `copy(strided offset, packed offset, bytes)` for each block. A length that the compiler
/// knows makes the usual case, single doubles, as fast as a person's own loop.
template <class Copy>
void for_each_block(const Strided& shape, Copy copy) {
  const auto loop = [&](std::size_t bytes) __attribute__((always_inline)) {
    for (std::size_t index = 0; index < shape.count; ++index) {
      copy(index * shape.stride * sizeof(double), index * bytes, bytes);
    }
  };
  shape.block == 1 ? loop(sizeof(double)) : loop(shape.block * sizeof(double));
}

constexpr detail::OperationRecord strided_message{
    {.name = "", .summary = "", .shape = Shape::message}, nullptr, nullptr};

}  // namespace

void detail::pack_blocks(const Strided& shape, Buffer strided, Buffer packed) {
  for_each_block(Strided(shape), [=](std::size_t from, std::size_t to, std::size_t bytes) {
    std::memcpy(packed.data + to, strided.data + from, bytes);
  });
}

void detail::unpack_blocks(const Strided& shape, Buffer packed, Buffer strided) {
  for_each_block(Strided(shape), [=](std::size_t to, std::size_t from, std::size_t bytes) {
    std::memcpy(strided.data + to, packed.data + from, bytes);
  });
}

detail::DatatypeRig::DatatypeRig(Backend& backend, const Case& planned, Method method)
    : Rig(backend, planned, strided_message, true),
      shape_(shape_of(key_.params)),
      packed_size_(shape_.payload()),
      method_(method) {
  if (method == Method::contiguous)
    shape_ = {1, shape_.count * shape_.block, shape_.count * shape_.block};
  if (method == Method::iovec) {
    const std::size_t pieces = backend.limits().pieces;
    traits_.resolved["iov_limit"] = pieces;
    traits_.resolved["messages"] = (shape_.count + pieces - 1) / pieces;
  }
}

Layout detail::DatatypeRig::layout() const {
  return {shape_.extent(), shape_.extent(), 2 * round_up(packed_size_, slot_alignment)};
}

void detail::DatatypeRig::expect(const Slot& slot, Expectation& expected) const {
  for_each_block(shape_, [&](std::size_t offset, std::size_t /*packed*/, std::size_t bytes) {
    expected.copy(slot.in.slice(offset, bytes), site_.peer, offset);
    expected.untouched(slot.in.slice(offset + bytes, shape_.stride * sizeof(double) - bytes),
                       offset + bytes);
  });
}

void detail::DatatypeRig::report(const Lanes& slowest, const Lanes& /*mean*/, Row& row) const {
  const auto bytes = static_cast<double>(site_.bytes);
  const Metric best{"s", Better::lower, std::ranges::min(slowest[0])};
  row.metrics["bandwidth"] = per_second(bytes * pairs_, row.metrics["time"], "B/s");
  row.metrics["pair_bandwidth"] = per_second(bytes, row.metrics["time"], "B/s");
  row.metrics["best_time"] = best;
  row.metrics["best_bandwidth"] = per_second(bytes * pairs_, best, "B/s");
}

Test datatype_test() {
  constexpr std::array summaries{"The same payload without gaps: the best case",
                                 "One MPI vector type",
                                 "Items of a struct type, resized to the stride",
                                 "MPI_Pack and MPI_Unpack",
                                 "libfabric's scatter-gather calls",
                                 "Copied by hand on both sides",
                                 "A round trip for each double: the worst case"};
  Test test{.name = "datatype",
            .summary = "Ping-pong of strided data, by each way to move it",
            .options = with_sampling({
                pairs_option(),
                {"count", "N", "Blocks in a message (default 1000)"},
                {"stride", "N", "Doubles from the start of one block to the next (default 24)"},
                {"block", "N", "Doubles in a block (default 1)"},
            }),
            .plan = plan_datatype,
            .view = {.panels = {{"half a round trip in us, and over contiguous",
                                 {{"blocking", "time", Mode::blocking, Shown::with_interval},
                                  {"ratio", "vs_contiguous", Mode::blocking},
                                  {"nonblocking", "time", Mode::nonblocking, Shown::with_interval},
                                  {"ratio", "vs_contiguous", Mode::nonblocking}}},
                                {"payload bandwidth in MB/s, and in the best sample",
                                 {{"blocking", "bandwidth", Mode::blocking},
                                  {"best", "best_bandwidth", Mode::blocking},
                                  {"nonblocking", "bandwidth", Mode::nonblocking},
                                  {"best", "best_bandwidth", Mode::nonblocking}}}},
                     .axis = "method",
                     .line = [](const Row& row) { return row.key.op; },
                     .line_names_op = true,
                     .noted = {"pairs", "across_hosts", "idle_ranks", "messages"}}};
  for (std::size_t method = 0; method < summaries.size(); ++method) {
    test.operations.push_back({detail::method_names[method], summaries[method], "", true});
  }
  return test;
}

}  // namespace wirelap
