#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <wirelap/suites/patterns/rig.hpp>
#include <wirelap/text/units.hpp>
#include <wirelap/transport/pages.hpp>

#include "settings.hpp"
#include "text/words.hpp"

namespace wirelap::detail {
namespace {

std::size_t stride_of(std::size_t bytes) { return round_up(bytes, slot_alignment); }

/// Hands out runs of slots from one piece of memory, each run starting on a page.
class Areas {
 public:
  explicit Areas(std::size_t slots) : slots_(slots) {}
  std::size_t take(std::size_t bytes) {
    return std::exchange(used_, used_ + round_up(slots_ * stride_of(bytes), 4096));
  }
  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  std::size_t slots_;
  std::size_t used_ = 0;
};

}  // namespace

Rig::Rig(Backend& backend, const Case& planned, const OperationRecord& operation, bool both_ways)
    : backend_(backend),
      key_(planned.key),
      operation_(operation),
      site_(site_of(key_, backend.job().rank())),
      portable_(planned.variant == "portable"),
      clock_cost_(backend.job().clock().cost) {
  const OperationInfo& info = operation.info;
  key_.params.insert(planned.settings.begin(), planned.settings.end());
  // A persistent request can be right at its first start, and stale at its second.
  const bool restarts = info.partitioned || key_.params.contains("persistent");
  traits_.passes = !info.sized ? 0 : restarts ? 2 : 1;
  traits_.arrives_late = site_.completion == Completion::local;
  if (key_.params.contains("wait")) traits_.resolved["wait"] = "native";
  if (info.shape == Shape::collective) {
    join_all();
  } else {
    pair_up(both_ways || info.shape == Shape::mutual);
    const RmaSync sync = needs_of(info, key_.params).sync;
    posts_ = site_.origin || sync == RmaSync::fence || (sync == RmaSync::pscw && site_.target);
    passive_ = info.shape == Shape::one_sided && (sync == RmaSync::flush || sync == RmaSync::lock);
  }
  refuse_what_the_backend_lacks();
}

void Rig::join_all() {
  const OperationInfo& info = operation_.info;
  const std::string root = text_of(key_.params, "root", "0");
  rotates_ = root == "rotate";
  turn_ = rotates_ ? 0 : std::stoi(root);
  if (rotates_) traits_.passes = site_.ranks;
  site_.origin = !info.rooted || rotates_ || site_.rank == turn_;
  site_.target = posts_ = true;
  traits_.resolved["algorithm"] = portable_ ? "portable" : "native";
  if (info.gridded) {
    traits_.resolved["grid"] = fmt::format("{}", fmt::join(site_.grid.extents(), "x"));
    traits_.resolved["neighbors"] = site_.grid.neighbors().size();
  }
  if (!info.spread) return;
  if (site_.all_blocks() > INT_MAX) {
    throw Unsupported(fmt::format("{} takes offsets of at most {} bytes", key_.op, INT_MAX));
  }
  for (int rank = 0; rank < site_.ranks; ++rank) {
    block_sizes_.push_back(static_cast<int>(site_.bytes));
    block_offsets_.push_back(rank * block_sizes_.back());
  }
  site_.blocks = {block_sizes_, block_offsets_};
}

void Rig::pair_up(bool both_ways) {
  const Placement& placement = backend_.job().placement();
  const std::string chosen = text_of(key_.params, "pairs");
  const std::vector<Pair> pairs =
      chosen.empty() ? default_pairs(placement) : parse_pairs(chosen, site_.ranks);
  pairs_ = static_cast<int>(pairs.size());
  directions_ = both_ways ? 2 : 1;
  std::vector<bool> paired(placement.host_of.size());
  int spanning = 0;
  for (const auto [origin, target] : pairs) {
    const auto [from, to] = std::pair<std::size_t, std::size_t>(origin, target);
    paired[from] = paired[to] = true;
    spanning += placement.host_of[from] != placement.host_of[to] ? 1 : 0;
    if (site_.rank != origin && site_.rank != target) continue;
    traits_.peer = site_.peer = site_.rank == origin ? target : origin;
    site_.origin = both_ways || site_.rank == origin;
    site_.target = both_ways || site_.rank == target;
    leads_ = site_.rank == origin;
  }
  std::vector<std::string> idle;
  for (std::size_t rank = 0; rank < paired.size(); ++rank) {
    if (!paired[rank]) idle.push_back(std::to_string(rank));
  }
  traits_.resolved["pairs"] = to_text(pairs);
  traits_.resolved["across_hosts"] = spanning == pairs_;
  if (!idle.empty()) traits_.resolved["idle_ranks"] = join(idle, ",");
  if (spanning > 0 && spanning < pairs_) {
    traits_.warnings.push_back(fmt::format(
        "only {} of {} pairs span hosts; place ranks evenly, or choose them with --pairs", spanning,
        pairs_));
  }
}

void Rig::refuse_what_the_backend_lacks() const {
  const Limits& limits = backend_.limits();
  const OperationInfo& info = operation_.info;
  if (const std::string why = limits.lacking(info.needs); !why.empty()) throw Unsupported(why);
  require_message_size(backend_, key_, site_.bytes);
  if (!info.completing || info.needs.atomics || site_.completion != Completion::remote) return;
  if (!limits.without_remote_completion.empty())
    throw Unsupported(limits.without_remote_completion);
  if (site_.bytes > limits.remote_put) {
    throw Unsupported(
        fmt::format("{} confirms writes of at most {} bytes; --completion local takes more",
                    key_.backend, limits.remote_put));
  }
}

void require_message_size(const Backend& backend, const CaseKey& key, std::size_t bytes) {
  const std::size_t largest = backend.limits().message;
  if (bytes <= largest) return;
  throw Unsupported(fmt::format("{} takes at most {} bytes in one call", key.backend, largest));
}

Slot Rig::specimen() const {
  const Buffer sized{.size = site_.bytes};
  return {.out = sized, .in = sized, .scratch = sized, .fetched = {}, .remote = {}};
}

void Rig::allocate() {
  lay_out(false);
  if (!region_) return;
  const std::string component = text_of(backend_.describe(), "one_sided");
  if (!component.empty()) traits_.resolved["one_sided"] = component;
}

Layout Rig::layout() const {
  Layout layout = operation_.layout(site_);
  if (!portable_) layout.scratch = 0;
  return layout;
}

void Rig::expect(const Slot& slot, Expectation& expected) const {
  operation_.expect(site_, slot, expected);
}

void Rig::lay_out(bool shared) {
  const Layout layout = idles() ? Layout{} : this->layout();
  const Exposes exposes = operation_.info.exposes;
  Areas local(depth_);
  Areas exposed(depth_);
  // MPI may refuse one address for both `out` and `in`, even where they are empty.
  const std::size_t out =
      (exposes == Exposes::out ? exposed : local).take(std::max<std::size_t>(layout.out, 1));
  const std::size_t in = (exposes == Exposes::in ? exposed : local).take(layout.in);
  const std::size_t scratch = local.take(layout.scratch);
  const std::size_t fetched = local.take(layout.fetched);
  if (!memory_) {
    // The collective step comes first, so that a rank which runs out of memory strands nobody.
    if (exposes != Exposes::nothing) region_ = backend_.exposed_workspace(exposed.used());
    memory_ = backend_.workspace(local.used());
  }

  slots_.resize(depth_);
  for (std::size_t index = 0; index < depth_; ++index) {
    const std::size_t place = shared ? 0 : index;
    const auto cut = [&](bool is_exposed, std::size_t start, std::size_t bytes) {
      return (is_exposed ? region_->buffer() : memory_->buffer())
          .slice(start + place * stride_of(bytes), bytes);
    };
    slots_[index] = {.out = cut(exposes == Exposes::out, out, layout.out),
                     .in = cut(exposes == Exposes::in, in, layout.in),
                     .scratch = cut(false, scratch, layout.scratch),
                     .fetched = cut(false, fetched, layout.fetched),
                     .remote = {region_.get(), place * stride_of(site_.bytes)},
                     .root = rotates_ ? (turn_ + static_cast<int>(index)) % site_.ranks : turn_};
  }
}

Payload Rig::payload_of(std::size_t slot) const {
  return {pass_, slot, site_.ranks,
          operation_.info.typed ? std::optional(site_.type) : std::nullopt};
}

void Rig::fill(std::uint64_t pass, bool to_check) {
  pass_ = pass;
  if (rotates_) turn_ = static_cast<int>(pass % static_cast<std::uint64_t>(site_.ranks));
  const bool shared = !to_check && key_.params.contains("buffers");
  lay_out(shared);
  for (std::size_t index = 0; index < slots_.size() && !idles(); ++index) {
    payload_of(index).write(slots_[index].out, site_.rank);
    payload_of(index).spoil([&](Expectation& expected) { expect(slots_[index], expected); });
    backend_.job().pulse().beat();
  }
  if (region_) region_->synchronize();
  bind_if_changed(shared);
}

void Rig::bind_if_changed(bool shared) {
  if (std::exchange(bound_shared_, shared) == shared) return;
  // Binding may block in one library, so first every transport pays what it owes.
  backend_.job().barrier();
  bind();
}

std::optional<std::string> Rig::check() {
  if (region_) region_->synchronize();
  for (std::size_t index = 0; index < slots_.size() && !idles(); ++index) {
    const auto expect_slot = [&](Expectation& expected) { expect(slots_[index], expected); };
    if (const auto fault = payload_of(index).fault(expect_slot)) {
      return slots_.size() == 1 ? *fault : fmt::format("in slot {}, {}", index, *fault);
    }
    backend_.job().pulse().beat();
  }
  return std::nullopt;
}

void Rig::end_checks() {
  if (!key_.params.contains("buffers")) return;
  lay_out(true);
  bind_if_changed(true);
}

}  // namespace wirelap::detail
