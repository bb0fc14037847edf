// The kernel of every pattern: the shared parts, around the pattern's timed code.

#include <algorithm>
#include <climits>
#include <wirelap/job/together.hpp>
#include <wirelap/suites/facts.hpp>
#include <wirelap/suites/parts/pattern.hpp>
#include <wirelap/suites/parts/verifier.hpp>

#include "parts/forced_algorithms.hpp"
#include "parts/groups.hpp"
#include "parts/obtained.hpp"

namespace wirelap::detail {
namespace {

/// The series of a rank's time for each byte that counts towards `bus_bandwidth`. Groups of ranks
/// may differ in size, so the largest value need not be the slowest rank's.
constexpr const char* bus_byte_time = "bus_byte_time";

/// Of the slots that a timed batch leaves, so many bytes are checked, and at least one slot.
constexpr std::size_t most_bytes_after_batch = std::size_t{1} << 20;
constexpr Duration time_for_stray_writes = std::chrono::milliseconds(2);

/// What one pass's kernel hands on to the next.
struct Kept {
  std::any calibration;  ///< The state of `Pattern::calibrate`.
  Obtained obtained;
};

class PatternKernel final : public CaseKernel {
  using Stage = ForcedAlgorithm::Stage;

 public:
  PatternKernel(Backend& backend, const Case& planned, const PatternKernelSpec& spec)
      : spec_(spec),
        groups_(axes::groups.find(planned)),
        forcing_(forcing_in(planned)),
        use_(spec.pattern->use(planned, *spec.operation, is_portable(), backend.limits())),
        parts_{
            backend,
            planned,
            *spec.operation,
            is_portable(),
            {planned, backend.job(), info(), use_.both_ways},
            Slots(use_.in_flight, Spacing::of(planned, backend.job().placement()), use_.buffers())},
        verifier_(backend.job(), parts_.roles, parts_.slots,
                  info().typed ? std::optional(site().type) : std::nullopt,
                  [this](const Slot& slot, Expectation& expected) { expect(slot, expected); }) {
    parts_.roots = {axes::root.of(planned), site().ranks};
    if (is_on_device() && !is_portable() && spec_.check_on_device != nullptr) {
      const bool blocks = parts_.planned.key.mode == Mode::blocking &&
                          spec_.implementation != Implementation::persistent;
      spec_.check_on_device(parts_.backend, site(), blocks);
    }
  }

  void allocate() override {
    if (groups_ || forcing_ != nullptr) {
      const std::shared_ptr<void> held = hold(Stage::making_team);
      const std::string name =
          (groups_ ? groups_->stored().text() : "") + (forcing_ != nullptr ? forcing_->team : "");
      parts_.team = spec_.team(parts_.backend, name, parts_.roles.group.value_or(0), site().rank);
    }
    if (forcing_ == nullptr || std::exchange(forcing_->is_tried, true)) return make_parts();
    together(parts_.backend.job(), [&] { make_parts(); });
    try_algorithm();
  }

  [[nodiscard]] CaseTraits traits() const override {
    CaseTraits traits{.checks = checks(),
                      .arrives_late = site().completion == Completion::local,
                      .resolved = resolved_};
    if (axes::wait.of(parts_.planned) == Wait::native)
      facts::wait.set(traits.resolved, Waited::natively);
    if (info().shape == Shape::collective && !info().of_messages)
      facts::algorithm.set(traits.resolved,
                           is_portable() ? axes::Algorithm::portable : axes::Algorithm::native);
    if (may_send_nothing()) {
      traits.warnings.push_back(
          make_warning(WarningCode::may_send_nothing,
                       "for a collective or a one-sided operation of 0 bytes, so that row may time "
                       "only the call; use 1 byte to time the fabric",
                       parts_.planned.key.backend));
    }
    if (is_on_device() && is_portable() && info().reduces) {
      facts::reduced_on.set(traits.resolved, ReducedOn::host);
      traits.warnings.emplace_back(
          "wirelap's own reductions do their arithmetic on the host, so for device memory their "
          "time includes the copies there and back");
    }
    if (obtained_) obtained_->describe(parts_.planned, parts_.slots.spacing(), traits);
    parts_.roles.describe(traits);
    spec_.pattern->describe(parts_, traits);
    if (has_bus_bandwidth()) add_bus_bandwidth(traits);
    if (groups_) describe_groups(*groups_, parts_.backend.job().placement(), traits);
    return traits;
  }

  void fill(std::uint64_t seed, bool to_check) override {
    const bool shared = use_.shares_buffers && !to_check;
    if (to_check && !parts_.is_checking) await_stray_writes();
    parts_.is_checking = to_check;
    parts_.is_used = false;
    uses_.clear();
    parts_.slots.arrange(shared, is_cold() ? seed : 0);
    // Each slot gets the root that it will have in the next batch.
    parts_.roots.restart(seed);
    for (RootTurns turns = parts_.roots; Slot& slot : parts_.slots.all()) slot.root = turns.next();
    join_buffers();
    to_check ? verifier_.fill(seed) : verifier_.fill_unchecked(seed);
    bind(shared);
  }

  // Large slots take turns, since to fill and check them all would take longer than the batch.
  std::size_t fill_for_batches(std::uint64_t seed, std::size_t iterations) override {
    if (!can_check_after(iterations)) return 0;
    await_stray_writes();
    const int blocks = info().shape == Shape::collective ? site_of(parts_.planned).ranks : 1;
    const std::size_t each = site().bytes * static_cast<std::size_t>(blocks);
    const std::size_t slots = use_.shares_buffers ? 1 : parts_.slots.size();
    const std::size_t count = std::clamp<std::size_t>(
        most_bytes_after_batch / std::max<std::size_t>(each, 1024), 1, slots);
    // The factor keeps seeds that advance in even steps from choosing the same slots each time.
    first_slot_ = (seed * 0x9e3779b97f4a7c15 >> 32) % (slots - count + 1);
    uses_.clear();
    verifier_.fill(seed, first_slot_, count);
    uses_.resize(count);
    return count;
  }

  std::optional<std::string> check() override { return verifier_.check(); }

  void check_within(const std::function<void()>& check_and_fill) override {
    parts_.check_and_fill = check_and_fill;
  }

  void end_checks() override {
    if (!std::exchange(parts_.is_checking, false)) return;
    parts_.is_used = false;
    parts_.slots.arrange(use_.shares_buffers);
    join_buffers();
    if (is_cold()) verifier_.fill_unchecked(0);
    bind(use_.shares_buffers);
  }

  void calibrate(std::any& calibration) override {
    const std::shared_ptr<void> held = hold(Stage::running);
    Kept& kept =
        calibration.has_value() ? std::any_cast<Kept&>(calibration) : calibration.emplace<Kept>();
    if (is_cold()) cool_down();
    kept.obtained.add(parts_.backend.job(), parts_.planned, parts_.slots);
    obtained_ = kept.obtained;
    parts_.slots.resume_rotation();
    pattern_->calibrate(kept.calibration, resolved_);
    if (parts_.is_used) parts_.check_and_fill();
  }

  Reading run(std::size_t iterations, std::span<double> laps) override {
    if (!parts_.is_checking) parts_.slots.resume_rotation();
    if (parts_.roles.idle()) parts_.backend.job().sleep_in_next_wait();
    const std::shared_ptr<void> held = hold(Stage::running);
    Reading reading = pattern_->run(iterations, laps);
    const std::size_t window = parts_.slots.size();
    for (std::size_t slot = first_slot_; std::size_t& uses : uses_)
      uses += (iterations + window - 1 - slot++) / window;
    if (groups_ && (site().ranks == 1 || parts_.roles.idle()))
      return {};  // No data has left this rank.
    if (has_bus_bandwidth()) {
      reading.set(bus_byte_time, reading.time / info().bus_blocks(site().ranks) /
                                     static_cast<double>(site().bytes));
    }
    return reading;
  }

 private:
  [[nodiscard]] const OperationInfo& info() const { return spec_.operation->info; }
  [[nodiscard]] const Site& site() const { return parts_.roles.site; }
  [[nodiscard]] bool is_portable() const {
    return spec_.implementation == Implementation::portable;
  }

  void make_parts() {
    Layout layout = parts_.roles.idle() ? Layout{} : parts_.operation.layout(site());
    if (!is_portable()) layout.scratch = 0;
    parts_.slots.allocate(parts_.backend, layout, info().exposes, site(), parts_.roles.memory);
    const std::string component = facts::one_sided.text(parts_.backend.describe());
    if (parts_.slots.exposed() && !component.empty()) facts::one_sided.set(resolved_, component);
    // `explain` needs only the buffers' sizes. An idle rank's own slots are empty, so make one up.
    const Buffer sized{.size = site().bytes};
    if (spec_.explain != nullptr)
      spec_.explain(parts_.backend, site(), {sized, sized, sized, {}, {}}, resolved_);
    pattern_ = spec_.make_pattern(parts_);
  }

  [[nodiscard]] std::shared_ptr<void> hold(Stage stage) const {
    return forcing_ != nullptr ? forcing_->algorithm->hold(stage) : nullptr;
  }

  /// An algorithm that fails here fails only its case, whereas an error in a batch ends the job.
  void try_algorithm() {
    parts_.slots.arrange(false);
    parts_.slots.front().root = RootTurns(parts_.roots).next();
    join_buffers();
    const auto call_in = [&](Stage stage) {
      const std::shared_ptr<void> held = hold(stage);
      together(parts_.backend.job(), [&] {
        if (parts_.roles.issues) spec_.call_once(parts_);
      });
    };
    try {
      call_in(Stage::trying);
    } catch (const Error& error) {
      if (error.code() == ExitCode::lost) throw;
      call_in(Stage::running);
      throw Unsupported("the library cannot use this algorithm for this call, and would fall back");
    }
  }

  [[nodiscard]] bool is_on_device() const {
    return parts_.planned.demands.abilities.buffers.has_device();
  }
  [[nodiscard]] bool is_cold() const { return parts_.slots.spacing().cold_bytes > 0; }

  [[nodiscard]] bool may_send_nothing() const {
    const bool is_message =
        info().of_messages || info().shape == Shape::message || info().shape == Shape::mutual;
    return parts_.planned.key.bytes == 0 && !is_message && !is_portable() &&
           !facts::bytes_moved.is_in(resolved_);
  }

  /// Whether the row gets `bus_bandwidth`. It does not where another operation stands in, as an
  /// exchange does for two sends.
  [[nodiscard]] bool has_bus_bandwidth() const {
    return spec_.pattern->times_operation_alone && info().bus_blocks != nullptr &&
           site().bytes > 0 && info().name == parts_.planned.key.op;
  }

  static void add_bus_bandwidth(CaseTraits& traits) {
    traits.series.emplace_back(bus_byte_time);
    traits.row_metrics = [others = traits.row_metrics](const Samples& slowest, const Samples& mean,
                                                       Row& row) {
      if (others) others(slowest, mean, row);
      if (row.status != Status::ok) return;
      row.metrics["bus_bandwidth"] = per_second(1, time_metric(slowest.at(bus_byte_time)), "B/s");
    };
  }

  /// Returns `CaseTraits::checks`. It goes by the largest group, so that all groups check as often.
  [[nodiscard]] int checks() const {
    const int ranks = site_of(parts_.planned).ranks;
    if (parts_.roots.rotates()) return ranks;
    if (!info().sized) return 0;
    // A persistent request can be right at its first start, and stale at its second.
    const bool restarts = info().partitioned || spec_.implementation == Implementation::persistent;
    return std::max(restarts ? 2 : 1, verifier_.checks_for(ranks));
  }

  void expect(const Slot& slot, Expectation& expected) {
    const auto index = static_cast<std::size_t>(&slot - &parts_.slots.front());
    const std::size_t uses = uses_.empty() ? 1 : uses_[index - first_slot_];
    if (uses == 0) return;
    const auto repeats = static_cast<std::size_t>(parts_.is_checking ? 1 : use_.repeats);
    parts_.roles.site.repeats = static_cast<int>(std::min<std::size_t>(uses * repeats, INT_MAX));
    parts_.operation.expect(site(), slot, expected);
  }

  /// Whether it is known what the slots must hold after so many iterations.
  [[nodiscard]] bool can_check_after(std::size_t iterations) const {
    const bool overwrites_out =
        axes::in_place.of(parts_.planned) && info().in_place == InPlace::in_starts_out;
    if (is_cold() || overwrites_out) return false;
    // Operations that share buffers while in flight disturb each other, unless they only copy.
    if (use_.shares_buffers && (info().shape == Shape::collective || info().needs.atomics))
      return false;
    // Each of up to three batches may end in a part of a window.
    const std::size_t uses = iterations / parts_.slots.size() + 3;
    return !info().needs.atomics || info().integral ||
           uses * static_cast<std::size_t>(use_.repeats) <= Payload::most_additions(site().type);
  }

  /// Where a flush can overtake writes, those of an unchecked batch could land on fresh data.
  void await_stray_writes() {
    if (site().completion != Completion::local || parts_.backend.limits().flushes_in_order) return;
    Job& job = parts_.backend.job();
    const Duration until = job.now() + time_for_stray_writes;
    while (job.any(job.now() < until)) {
    }
  }

  /// Makes each slot's `in` and `out` overlap, under `--in-place`.
  void join_buffers() {
    if (!axes::in_place.of(parts_.planned) || site().bytes == 0 || !site().origin) return;
    for (Slot& slot : parts_.slots.all()) {
      if (info().in_place == InPlace::out_is_own_block) {
        slot.out = slot.in.block(site().rank, site().bytes);
      } else {
        const bool is_own_block = info().in_place == InPlace::in_is_own_block;
        slot.in = slot.out.slice(is_own_block ? site().own_block() : 0, slot.in.size);
      }
    }
  }

  /// Runs untimed operations that use the buffers for the first time, then evicts the buffers.
  void cool_down() {
    Job& job = parts_.backend.job();
    const double uses = job.max(site().origin || !parts_.slots.exposed()
                                    ? static_cast<double>(parts_.slots.first_uses())
                                    : 0);
    if (uses > 0) run(round_up(static_cast<std::size_t>(uses), use_.in_flight), {});
    job.barrier();
    parts_.slots.chill();
  }

  void bind(bool shared) {
    if (std::exchange(bound_as_shared_, shared) == shared && !is_cold()) return;
    // Binding may block in this library. The barrier first lets every rank finish whatever its
    // peers wait for in another one.
    parts_.backend.job().barrier();
    if (parts_.on_new_buffers) parts_.on_new_buffers();
  }

  PatternKernelSpec spec_;
  std::optional<axes::Groups> groups_;
  const Forcing* forcing_;
  OperationUse use_;
  PatternParts parts_;
  Verifier verifier_;
  std::unique_ptr<Pattern> pattern_;
  Fields resolved_;
  std::optional<Obtained> obtained_;
  std::optional<bool> bound_as_shared_;
  /// How often each slot of `fill_for_batches`, from `first_slot_` on, has been used since.
  std::vector<std::size_t> uses_;
  std::size_t first_slot_ = 0;
};

}  // namespace

Demands demands_of(const Case& planned, const OperationInfo& info) {
  Demands demands{.abilities = info.needs, .message = planned.key.bytes.value_or(0)};
  demands.abilities.sync = axes::rma_sync.of(planned);
  demands.abilities.memory = axes::rma_memory.of(planned);
  demands.abilities.starts_with_window = axes::rma_start.of(planned) == axes::RmaStart::window;
  demands.abilities.pages = axes::pages.of(planned);
  // These shapes wait in the library: in a flush, at an epoch's end, or between collectives.
  demands.waits_in_library = info.shape == Shape::one_sided || info.shape == Shape::collective;
  // Only puts need this demand: a back end offers atomics only if it can confirm their completion.
  const bool writes = info.completing && !info.needs.atomics;
  if (writes && axes::completion.of(planned) == Completion::remote)
    demands.confirmed_write = demands.message;
  return demands;
}

std::string variant_of(Implementation implementation) {
  constexpr std::array names{"", "portable", "persistent", "epochs"};
  return names.at(static_cast<std::size_t>(implementation));
}

CaseKernelFactory pattern_kernel_factory(PatternKernelSpec spec) {
  return [spec = std::move(spec)](Backend& backend, const Case& planned) {
    // Check the demands again, since a program's own plan may use this kernel and state none.
    const Reason reason =
        demands_of(planned, spec.operation->info).unmet_by(planned.key.backend, backend.limits());
    if (!reason.empty()) throw Unsupported(reason);
    return std::make_unique<PatternKernel>(backend, planned, spec);
  };
}

}  // namespace wirelap::detail
