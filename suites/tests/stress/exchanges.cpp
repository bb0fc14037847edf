#include "exchanges.hpp"

#include <algorithm>
#include <wirelap/transport/pages.hpp>

namespace wirelap::detail::stress_test {
namespace {

using axes::Partners;

/// A series: the bytes that a rank sends in a step, on average.
constexpr const char* bytes_sent = "bytes_sent";

std::vector<Step> cycle_of(Partners partners, bool shifts, int rank, int ranks) {
  if (partners == Partners::alltoall) return {{0, Site::nobody, Site::nobody}};
  std::vector<Step> cycle;
  for (int d = 1; partners == Partners::ring && d < (shifts ? ranks : 2); ++d)
    cycle.push_back({d, (rank + d) % ranks, (rank - d + ranks) % ranks});
  // Only with two ranks is there a step, k = 0, in which every rank is its own partner.
  for (int k = 1; partners == Partners::pairwise && k <= (shifts && ranks > 2 ? ranks : 1); ++k) {
    const int partner = (k - rank + ranks) % ranks;
    cycle.push_back({k, partner, partner});
  }
  return cycle;
}

}  // namespace

void PayloadTracker::follow(const Step& step) {
  if (partners_ == Partners::alltoall) {
    transposed_ = !transposed_;
  } else if (partners_ == Partners::ring) {
    offset_ = (offset_ - sign_ * step.shift) % ranks_;
  } else {
    offset_ = (offset_ + std::exchange(sign_, -sign_) * step.shift) % ranks_;
  }
}

void PayloadTracker::expect(int rank, Buffer buffer, std::size_t bytes,
                            Expectation& expected) const {
  if (!transposed_)
    return expected.copy(buffer, ((sign_ * rank + offset_) % ranks_ + ranks_) % ranks_);
  for (int from = 0; from < ranks_; ++from)
    expected.copy(buffer.block(from, bytes), from, static_cast<std::size_t>(rank) * bytes);
}

Exchanges::Exchanges(Backend& backend, const Case& planned)
    : partners(axes::partners.of(planned)),
      backend_(backend),
      rank_(backend.job().rank()),
      ranks_(planned.key.ranks),
      bytes_(planned.key.bytes.value_or(0)),
      align_(axes::align.of(planned)),
      tracker_(partners, ranks_) {
  cycle = cycle_of(partners, !axes::no_shift.of(planned), rank_, ranks_);
}

// Each case has memory of its own, because what its buffers hold is part of its state.
void Exchanges::allocate() {
  constexpr std::size_t page = 4096;
  const std::size_t size =
      bytes_ * static_cast<std::size_t>(partners == Partners::alltoall ? ranks_ : 1);
  const std::size_t boundary = std::max(page, align_);
  // Aligned to `align_` and to nothing larger within a page, so that 1 really misaligns.
  const std::size_t skew = align_ % page;
  const std::size_t span = round_up(size + skew, boundary);
  memory_ = backend_.allocate(2 * span + boundary);
  const Buffer whole = memory_->buffer();
  const auto address = reinterpret_cast<std::uintptr_t>(whole.data);
  const std::size_t start = round_up(address, boundary) - address + skew;
  out = whole.slice(start, size);
  in = whole.slice(start + span, size);
}

CaseTraits Exchanges::traits() const {
  return {.step = cycle.size(),
          .checks = static_cast<int>(cycle.size()),
          .peer = ranks_ == 2 ? std::optional(1 - rank_) : std::nullopt,
          .series = {bytes_sent},
          .resolved = {{"partners", axes::partners.to_stored(partners)}},
          .rank_metrics =
              [](const Samples& own) {
                Metrics metrics = CaseTraits::time_only(own);
                metrics["bandwidth"] =
                    per_second(median(own.at(bytes_sent)), metrics["time"], "B/s");
                return metrics;
              },
          .row_metrics =
              [ranks = ranks_](const Samples& /*slowest*/, const Samples& mean, Row& row) {
                const double sent = median(mean.at(bytes_sent));
                row.metrics["rank_bandwidth"] = per_second(sent, row.metrics["time"], "B/s");
                row.metrics["bandwidth"] = per_second(sent * ranks, row.metrics["time"], "B/s");
              }};
}

void Exchanges::fill(std::uint64_t seed, bool to_check) {
  payload_ = {.pass = seed, .ranks = ranks_};
  checking_ = to_check;
  payload_.write(out, rank_);
  backend_.note_numa_nodes(out);
  tracker_ = {partners, ranks_};
  PayloadTracker after_one_step = tracker_;
  after_one_step.follow(cycle[next]);
  payload_.spoil(
      [&](Expectation& expected) { after_one_step.expect(rank_, in, bytes_, expected); });
}

std::optional<std::string> Exchanges::check() {
  checking_ = false;
  return payload_.fault(
      [&](Expectation& expected) { tracker_.expect(rank_, out, bytes_, expected); });
}

void Exchanges::advance(std::size_t steps, Reading& reading) {
  std::size_t active = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    tracker_.follow(cycle[next]);
    if (cycle[next].to != rank_) ++active;
    if (++next == cycle.size()) next = 0;
  }
  if (active % 2 != 0) std::swap(out, in);
  reading.set(bytes_sent, static_cast<double>(bytes_) * static_cast<double>(active) /
                              static_cast<double>(steps) *
                              (partners == Partners::alltoall ? ranks_ - 1 : 1));
}

}  // namespace wirelap::detail::stress_test
