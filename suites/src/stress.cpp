#include <fmt/format.h>

#include <bit>
#include <wirelap/suites/workloads/stress.hpp>
#include <wirelap/transport/pages.hpp>

#include "tests.hpp"

namespace wirelap {
namespace {

constexpr std::size_t sent_lane = 1;  ///< Bytes that a rank sends in a step, on average.
constexpr std::size_t page = 4096;

std::size_t alignment_of(const Fields& params) {
  return parse_count(text_of(params, "align", "64"));
}

std::vector<Group> plan_stress(const PlanRequest& request) {
  const Options& options = request.options;
  std::vector<Size> sizes = options.get("sizes", "1:4M", parse_sizes);
  if (!options.has("sizes")) std::ranges::reverse(sizes);
  if (options.has("duration") && options.has("iterations")) {
    throw UsageError("--iterations fixes how long stress runs, and so does --duration; give one");
  }
  const Duration duration = options.get("duration", "200ms", parse_duration);
  const std::uint64_t align = options.get("align", "64", [](std::string_view text) {
    const std::uint64_t bytes = parse_size(text);
    if (std::has_single_bit(bytes) && bytes <= 1U << 30) return bytes;
    throw UsageError(
        fmt::format("'{}' is no power of two up to 1G; use one such as 1, 64 or 4K", text));
  });
  const int ranks = request.placement.ranks();
  std::vector<Group> groups;
  for (const std::string& partners :
       options.choices("partners", "ring", {"ring", "pairwise", "alltoall"})) {
    Case model{.key = {.op = "exchange"}, .shares_memory = false, .skip = without_two_ranks(ranks)};
    if (partners != "ring") model.key.params["partners"] = partners;
    if (options.has("no-shift") && partners != "alltoall") model.key.params["no-shift"] = true;
    if (align != 64) model.key.params["align"] = align;
    for (const Size size : sizes) {
      model.key.bytes = size.bytes;
      model.memory = 2 * (static_cast<double>(size.bytes) * (partners == "alltoall" ? ranks : 1) +
                          static_cast<double>(2 * align));
      groups.push_back(request.group(model));
      groups.back().sampling.time = duration;
      groups.back().sampling.endures = true;
    }
  }
  return groups;
}

}  // namespace

detail::StressRig::StressRig(Backend& backend, const Case& planned)
    : backend_(backend),
      key_(planned.key),
      rank_(backend.job().rank()),
      bytes_(key_.bytes.value_or(0)) {
  require_message_size(backend, key_, bytes_);
  const int ranks = key_.ranks;
  const std::string partners = text_of(key_.params, "partners", "ring");
  const bool shifts = !key_.params.contains("no-shift");
  if (partners == "alltoall") {
    partners_ = Partners::alltoall;
    cycle_.push_back({0, -1, -1});
  } else if (partners == "ring") {
    for (int d = 1; d < (shifts ? ranks : 2); ++d) {
      cycle_.push_back({d, (rank_ + d) % ranks, (rank_ - d + ranks) % ranks});
    }
  } else {
    partners_ = Partners::pairwise;
    // Only with two ranks is there a step, k = 0, in which every rank is its own partner.
    for (int k = 1; k <= (shifts && ranks > 2 ? ranks : 1); ++k) {
      const int partner = (k - rank_ + ranks) % ranks;
      cycle_.push_back({k, partner, partner});
    }
  }
  traits_.step = cycle_.size();
  traits_.passes = static_cast<int>(cycle_.size());
  traits_.resolved["partners"] = partners;
  if (ranks == 2) traits_.peer = 1 - rank_;
}

// Each case has memory of its own, because what its buffers hold is part of its state.
void detail::StressRig::allocate() {
  const std::size_t size =
      bytes_ * static_cast<std::size_t>(partners_ == Partners::alltoall ? key_.ranks : 1);
  const std::size_t align = alignment_of(key_.params);
  const std::size_t boundary = std::max(page, align);
  // Aligned to `align` and to nothing larger within a page, so that 1 really misaligns.
  const std::size_t skew = align % page;
  const std::size_t span = round_up(size + skew, boundary);
  memory_ = backend_.allocate(2 * span + boundary);
  const Buffer whole = memory_->buffer();
  const auto address = reinterpret_cast<std::uintptr_t>(whole.data);
  const std::size_t start = round_up(address, boundary) - address + skew;
  out_ = whole.slice(start, size);
  in_ = whole.slice(start + span, size);
}

void detail::StressRig::start_trail() {
  sign_ = 1;
  offset_ = 0;
  transposed_ = false;
}

void detail::StressRig::trace(const Step& step) {
  if (partners_ == Partners::alltoall) {
    transposed_ = !transposed_;
  } else if (partners_ == Partners::ring) {
    offset_ = (offset_ - sign_ * step.shift) % key_.ranks;
  } else {
    offset_ = (offset_ + std::exchange(sign_, -sign_) * step.shift) % key_.ranks;
  }
}

void detail::StressRig::expect(Buffer buffer, Expectation& expected) const {
  const int ranks = key_.ranks;
  if (!transposed_)
    return expected.copy(buffer, ((sign_ * rank_ + offset_) % ranks + ranks) % ranks);
  for (int from = 0; from < ranks; ++from) {
    expected.copy(buffer.block(from, bytes_), from, static_cast<std::size_t>(rank_) * bytes_);
  }
}

void detail::StressRig::fill(std::uint64_t pass, bool to_check) {
  payload_ = {.pass = pass, .ranks = key_.ranks};
  checking_ = to_check;
  payload_.write(out_, rank_);
  start_trail();
  trace(cycle_[next_]);
  payload_.spoil([&](Expectation& expected) { expect(in_, expected); });
  start_trail();
}

std::optional<std::string> detail::StressRig::check() {
  checking_ = false;
  return payload_.fault([&](Expectation& expected) { expect(out_, expected); });
}

void detail::StressRig::account(std::size_t steps, Timing& timing) {
  std::size_t active = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    trace(cycle_[next_]);
    if (cycle_[next_].to != rank_) ++active;
    if (++next_ == cycle_.size()) next_ = 0;
  }
  if (active % 2 != 0) std::swap(out_, in_);
  timing.lanes[sent_lane] = static_cast<double>(bytes_) * static_cast<double>(active) /
                            static_cast<double>(steps) *
                            (partners_ == Partners::alltoall ? key_.ranks - 1 : 1);
}

Metrics detail::StressRig::report_rank(const Lanes& own) const {
  Metrics metrics = Kernel::report_rank(own);
  metrics["bandwidth"] = per_second(median(own[sent_lane]), metrics["time"], "B/s");
  return metrics;
}

void detail::StressRig::report(const Lanes& /*slowest*/, const Lanes& mean, Row& row) const {
  const double sent = median(mean[sent_lane]);
  row.metrics["rank_bandwidth"] = per_second(sent, row.metrics["time"], "B/s");
  row.metrics["bandwidth"] = per_second(sent * key_.ranks, row.metrics["time"], "B/s");
}

Test stress_test() {
  std::vector<Option> options = with_sampling({
      sizes_option(),
      {"partners", "LIST", "ring (default), pairwise or alltoall"},
      {"no-shift", "", "Keep the partners fixed"},
      {"align", "N", "Align the buffers (default 64; 1 misaligns them)"},
      {"duration", "DURATION", "How long each case runs (default 200ms)"},
  });
  std::erase_if(options, [](const Option& option) { return option.name == "time"; });
  std::vector<Column> details;
  for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
    details.push_back({mode == Mode::blocking ? "b step" : "nb step", "time", mode});
    details.push_back({"worst", "worst_time", mode});
    details.push_back({"per rank", "rank_bandwidth", mode});
  }
  return {
      .name = "stress",
      .summary = "All ranks exchange at once; with a long --duration, a soak test",
      .options = options,
      .operations = {{.name = "exchange",
                      .summary = "A send and a receive together",
                      .by_default = true}},
      .plan = plan_stress,
      .view = {.panels = {{"summed bandwidth in MB/s", side_by_side("bandwidth")},
                          {"us per step, also in the worst interval, and MB/s per rank", details}},
               .charts = {{Chart::curves, "summed bandwidth", "bandwidth"},
                          {Chart::curves, "time per step", "time"}},
               .noted = {"partners"}}};
}

}  // namespace wirelap
