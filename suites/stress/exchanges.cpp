#include "exchanges.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <wirelap/transport/pages.hpp>

#include "facts.hpp"
#include "parts/participants.hpp"
#include "results/many_ranks.hpp"

namespace wirelap::detail::stress_test {
namespace {

using axes::Partners;

/// A series: the bytes that a rank sends in the `time` of a `Reading`, on average.
constexpr const char* bytes_sent = "bytes_sent";

/// Ranks leave a barrier at different times, which would distort a batch of few steps. Large
/// messages need fewer steps, since each takes long.
std::size_t fewest_steps_of_pattern(std::size_t bytes) {
  return std::clamp<std::size_t>((std::size_t{5} << 20) / std::max<std::size_t>(bytes, 1), 4, 20);
}

Metrics time_and_bandwidth(const Samples& own) {
  Metrics metrics = CaseTraits::time_only(own);
  if (!metrics.empty())
    metrics["bandwidth"] = per_second(median(own.at(bytes_sent)), metrics["time"], "B/s");
  return metrics;
}

/// Returns the sum of the ranks' bandwidths, times `factor`. The ends of the intervals are summed
/// too, since all ranks see the same drift.
Metric summed_bandwidth(std::span<const RankMetrics> ranks, double factor) {
  Metric sum{.unit = "B/s", .better = Better::higher, .value = 0, .ci = Interval{}};
  for (const RankMetrics& rank : ranks) {
    const Metric& own = rank.metrics.at("bandwidth");
    sum.value = sum.value.value_or(0) + factor * own.value.value_or(0);
    sum.ci = sum.ci && own.ci ? std::optional(Interval{sum.ci->low + factor * own.ci->low,
                                                       sum.ci->high + factor * own.ci->high})
                              : std::nullopt;
  }
  return sum;
}

std::vector<Step> cycle_of(Partners partners, bool shifts, int rank, int ranks) {
  if (partners == Partners::alltoall) return {{0, Site::nobody, Site::nobody}};
  std::vector<Step> cycle;
  for (int d = 1; partners == Partners::ring && d < (shifts ? ranks : 2); ++d)
    cycle.push_back({d, (rank + d) % ranks, (rank - d + ranks) % ranks});
  // With two ranks, k = 2 would make each rank its own partner, so only k = 1 is used.
  for (int k = 1; partners == Partners::pairwise && k <= (shifts && ranks > 2 ? ranks : 1); ++k) {
    const int partner = (k - rank + ranks) % ranks;
    cycle.push_back({k, partner, partner});
  }
  return cycle;
}

/// Returns the ranks of the key's one pattern, or else of all its patterns.
std::vector<int> drawn_ranks(CaseKey key, const Placement& placement) {
  const std::optional<std::uint64_t> only = pattern_number.find(key);
  const std::uint64_t count = only ? 1 : axes::patterns.of(key);
  if (count > most_patterns) return {};
  std::set<int> ranks;
  for (std::uint64_t number = 1; number <= count && std::ssize(ranks) < key.ranks; ++number) {
    pattern_number.set(key, only.value_or(number));
    for (const int rank : random_ring(key, placement)) ranks.insert(rank);
  }
  return {ranks.begin(), ranks.end()};
}

}  // namespace

Participants exchanging_ranks(const CaseKey& key, const Placement& placement) {
  const int ranks = placement.ranks();
  const Partners partners = axes::partners.of(key);
  if (is_random(key)) return {drawn_ranks(key, placement), placement.hosts.size() > 1};
  if (partners == Partners::alltoall) return participants_in({first_ranks(ranks)}, placement);
  // As the partners shift, each rank meets every other.
  if (!axes::no_shift.of(key)) return {first_ranks(ranks), std::ssize(placement.hosts) == ranks};
  std::vector<std::vector<int>> pairs;
  for (int rank = 0; rank < ranks; ++rank) {
    const int to = cycle_of(partners, false, rank, ranks).front().to;
    if (to != rank) pairs.push_back({rank, to});
  }
  return participants_in(pairs, placement);
}

int blocks_in_buffer(Partners partners, int ranks) {
  if (partners == Partners::alltoall) return ranks;
  return partners == Partners::random_ring ? 2 : 1;
}

void PayloadTracker::follow(const Step& step) {
  if (partners_ == Partners::alltoall) {
    transposed_ = !transposed_;
  } else if (partners_ == Partners::pairwise) {
    offset_ = (offset_ + std::exchange(sign_, -sign_) * step.shift) % circle_->size();
  } else {
    offset_ = (offset_ - step.shift) % circle_->size();
  }
}

void PayloadTracker::expect(Buffer buffer, std::size_t bytes, Expectation& expected) const {
  const int own = circle_->own;
  if (transposed_) {
    for (int from = 0; from < circle_->size(); ++from)
      expected.copy(buffer.block(from, bytes), from, static_cast<std::size_t>(own) * bytes);
  } else if (partners_ == Partners::random_ring) {
    expected.copy(buffer.block(0, bytes), circle_->at(own + offset_));
    expected.copy(buffer.block(1, bytes), circle_->at(own - offset_), bytes);
  } else {
    expected.copy(buffer, circle_->at(sign_ * own + offset_));
  }
}

Exchanges::Exchanges(Backend& backend, const Case& planned)
    : partners(axes::partners.of(planned)),
      messages(in_flight.find(planned).value_or(1)),
      backend_(backend),
      rank_(backend.job().rank()),
      ranks_(planned.key.ranks),
      bytes_(planned.key.bytes.value_or(0) * messages),
      align_(axes::align.of(planned)),
      kind_(planned.demands.abilities.buffers.of_rank(rank_, ranks_)),
      is_random_(is_random(planned.key)),
      across_hosts_(exchanging_ranks(planned.key, backend.job().placement()).across_hosts),
      active_ranks_(static_cast<std::size_t>(ranks_)),
      tracker_(partners, circle_) {
  if (is_random_) {
    draw_circle(planned);
    cycle = {{1, circle_.at(circle_.own + 1), circle_.at(circle_.own - 1)}};
  } else {
    circle_ = {first_ranks(ranks_), rank_};
    cycle = cycle_of(partners, !axes::no_shift.of(planned), rank_, ranks_);
  }
}

void Exchanges::draw_circle(const Case& planned) {
  const std::vector<int> ring = random_ring(planned.key, backend_.job().placement());
  active_ranks_ = ring.size();
  const std::size_t length = partners == Partners::random_pairs ? 2 : ring.size();
  circle_ = {{rank_}};
  for (std::size_t first = 0; first < ring.size(); first += length) {
    const std::span circle = std::span(ring).subspan(first, length);
    if (const auto own = std::ranges::find(circle, rank_); own != circle.end())
      circle_ = {{circle.begin(), circle.end()}, static_cast<int>(own - circle.begin())};
    if (ranks_ <= most_ranks_listed)
      drawn_ += fmt::format("{}{}", first > 0 ? "," : "", fmt::join(circle, ":"));
  }
}

// Each case has memory of its own, because what its buffers hold is part of its state.
void Exchanges::allocate() {
  constexpr std::size_t page = 4096;
  const std::size_t size = bytes_ * static_cast<std::size_t>(blocks_in_buffer(partners, ranks_));
  const std::size_t boundary = std::max(page, align_);
  // The buffers are aligned to `align_` and no more within a page, so `--align 1` misaligns them.
  const std::size_t skew = align_ % page;
  const std::size_t span = round_up(size + skew, boundary);
  memory_ = backend_.allocate_in(kind_, 2 * span + boundary);
  const Buffer whole = memory_->buffer();
  const auto address = reinterpret_cast<std::uintptr_t>(whole.data);
  const std::size_t start = round_up(address, boundary) - address + skew;
  out = whole.slice(start, size);
  in = whole.slice(start + span, size);
}

CaseTraits Exchanges::traits() const {
  if (is_random_) return traits_of_pattern();
  return {
      .step = cycle.size(),
      .checks = static_cast<int>(cycle.size()),
      .relays_data = true,
      .peer = ranks_ == 2 ? std::optional(1 - rank_) : std::nullopt,
      .series = {bytes_sent},
      .resolved = {{facts::partners.name, facts::partners.to_stored(partners)},
                   {facts::across_hosts.name, across_hosts_}},
      .rank_metrics = time_and_bandwidth,
      .row_metrics = [ranks = ranks_](const Samples& /*slowest*/, const Samples& mean, Row& row) {
        const double sent = median(mean.at(bytes_sent));
        row.metrics[rank_bandwidth] = per_second(sent, row.metrics["time"], "B/s");
        row.metrics["bandwidth"] = per_second(sent * ranks, row.metrics["time"], "B/s");
      }};
}

// Pairs do not wait for each other, so each has its own speed. In a ring the slowest rank counts.
CaseTraits Exchanges::traits_of_pattern() const {
  CaseTraits traits{.step = (fewest_steps_of_pattern(bytes_ / messages) + messages - 1) / messages,
                    .relays_data = true,
                    .series = {bytes_sent},
                    .resolved = {{facts::partners.name, facts::partners.to_stored(partners)},
                                 {facts::across_hosts.name, across_hosts_}},
                    .rank_metrics = time_and_bandwidth};
  if (!drawn_.empty()) facts::drawn.set(traits.resolved, drawn_);
  const std::size_t idle = static_cast<std::size_t>(ranks_) - active_ranks_;
  if (idle > 0) facts::ranks_left_out.set(traits.resolved, idle);
  if (idle > 1) {
    traits.warnings.emplace_back(fmt::format(
        "one host has most of the ranks, so each random pattern leaves {} out; place them evenly",
        idle));
  }
  traits.row_metrics = [in_ring = partners == Partners::random_ring,
                        active = static_cast<double>(active_ranks_)](
                           const Samples& slowest, const Samples& /*mean*/, Row& row) {
    // Only rank 0 has the ranks' own figures, which are too many to keep for every pattern.
    const std::vector<RankMetrics> ranks = std::exchange(row.per_rank, {});
    if (ranks.empty()) return;
    for (const auto& [name, senders] : {std::pair{rank_bandwidth, 1.0}, {"bandwidth", active}}) {
      row.metrics[name] =
          in_ring ? per_second(senders * slowest.at(bytes_sent).front(), row.metrics["time"], "B/s")
                  : summed_bandwidth(ranks, senders / active);
    }
  };
  return traits;
}

void Exchanges::fill(std::uint64_t seed) {
  payload_ = {.pass = seed, .ranks = ranks_};
  payload_.write(out, rank_);
  backend_.note_numa_nodes(out);
  tracker_ = {partners, circle_};
  PayloadTracker after_one_step = tracker_;
  after_one_step.follow(cycle[next]);
  payload_.spoil([&](Expectation& expected) { after_one_step.expect(in, bytes_, expected); });
}

std::optional<std::string> Exchanges::check() const {
  return payload_.fault([&](Expectation& expected) { tracker_.expect(out, bytes_, expected); });
}

void Exchanges::advance(std::size_t steps, Reading& reading) {
  std::size_t active = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    tracker_.follow(cycle[next]);
    if (cycle[next].to != rank_) ++active;
    if (++next == cycle.size()) next = 0;
  }
  if (active % 2 != 0) std::swap(out, in);
  const int blocks =
      partners == Partners::alltoall ? ranks_ - 1 : blocks_in_buffer(partners, ranks_);
  reading.set(bytes_sent, static_cast<double>(bytes_) * static_cast<double>(active) /
                              static_cast<double>(steps * messages) * blocks);
  if (is_random_ && active == 0) reading.time = Reading::not_timed;
}

}  // namespace wirelap::detail::stress_test
