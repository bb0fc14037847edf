// Each stage's groups are those of `latency --start clock`, cut down to the stage's candidates.

#include <fmt/format.h>

#include <algorithm>

#include "base/words.hpp"
#include "evidence.hpp"
#include "job/wire.hpp"
#include "parts/forced_algorithms.hpp"
#include "parts/planning.hpp"
#include "replay/axes.hpp"

namespace wirelap {

template <>
inline constexpr auto wire::members<detail::tune_test::Trial> = [] {
  using detail::tune_test::Trial;
  return std::tuple(&Trial::op, &Trial::groups, &Trial::bytes, &Trial::candidates);
}();

}  // namespace wirelap

namespace wirelap::detail::tune_test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t fewest_passes = 4;
/// From this size on, one call makes a sample of the early stages, so they need no pilot.
constexpr std::uint64_t long_enough_alone = std::uint64_t{256} * 1024;

void refuse_ambiguous(const PlanRequest& request) {
  const Settings& settings = request.settings;
  if (settings.values(axes::skew).size() > 1 || settings.values(axes::seed).size() > 1)
    throw UsageError("tune finds one set of rules, so it takes one --skew and one --seed");
  if (settings.has(axes::mode) && settings.values(axes::mode) == std::vector{Mode::nonblocking})
    throw UsageError(
        "rules are only for blocking calls; to compare nonblocking algorithms, use `latency "
        "--mpi-algorithm all`");
  if (!request.sampling.verify)
    throw UsageError(
        "tune takes no --no-verify, since an algorithm with wrong data could then win");
  if (request.sampling.passes < fewest_passes)
    throw UsageError(
        fmt::format("tune needs --passes {} or more to confirm a gain", fewest_passes));
  const bool has_own_sizes = chosen_sizes(settings) != parse_sizes(usual_sizes);
  if (settings.has(axes::trace) && (has_own_sizes || settings.has(axes::groups)))
    throw UsageError("--trace gives the sizes and the groups; leave out --sizes and --groups");
  std::set<int> counts;
  for (const axes::Groups& groups : settings.values(axes::groups)) {
    if (!groups.is_exact() || !counts.insert(groups.number).second)
      throw UsageError(
          "a rule is for one count of ranks, so tune takes --groups each:N or first:N, with each N "
          "once");
  }
}

const OperationEntry* operation_named(const PlanRequest& request, const std::string& op) {
  const std::vector<OperationEntry>& all = request.registry.find_test(request.test)->operations;
  const auto found = std::ranges::find(all, op, &OperationEntry::name);
  return found == all.end() ? nullptr : &*found;
}

std::vector<Target> targets_of(const PlanRequest& request) {
  const Settings& settings = request.settings;
  if (settings.has(axes::trace)) {
    std::vector<Target> all =
        targets_in_trace(settings.value(axes::trace), request.placement.ranks());
    std::erase_if(all, [&](const Target& own) {
      return operation_named(request, own.op) == nullptr ||
             (settings.has(axes::op) &&
              std::ranges::count(request.operations, own.op, &OperationEntry::name) == 0);
    });
    return all;
  }
  std::vector<std::uint64_t> sizes;
  for (const Size size : chosen_sizes(settings)) sizes.push_back(size.bytes);
  std::vector<std::string> all_groups;
  for (const Value& groups : settings.stored(axes::groups)) all_groups.push_back(groups.text());
  std::vector<Target> all;
  for (const OperationEntry* entry : request.operations) {
    for (const std::string& groups : all_groups.empty() ? std::vector<std::string>(1) : all_groups)
      all.push_back({entry->name, groups,
                     record_in(*entry)->info.sized ? sizes : std::vector<std::uint64_t>(1)});
  }
  return all;
}

std::vector<Trial> first_trials(const PlanRequest& request, const LibraryAlgorithms& library) {
  refuse_ambiguous(request);
  std::vector<Trial> trials;
  PlanRequest tuned = request;
  tuned.operations.clear();
  tuned.settings.set(axes::mode, {Mode::blocking});
  for (const Target& target : targets_of(request)) {
    tuned.operations.push_back(operation_named(request, target.op));
    for (const std::uint64_t bytes : target.sizes) {
      trials.push_back({target.op, target.groups, bytes});
      // One row tells that the operation has no candidate.
      if (chosen_algorithms(library, {.op = target.op}, request.settings).empty()) break;
    }
  }
  if (trials.empty())
    throw UsageError("rank 0 of the trace calls no blocking collective that can be tuned");
  refuse_unknown_algorithms(tuned);
  return trials;
}

Sampling sampling_in(Stage stage, std::uint64_t bytes, Sampling sampling) {
  sampling.time = 8ms;  // This sets only how long a sample's lead-in may be.
  sampling.time_option.clear();
  sampling.shortest_batch = 200us;
  sampling.checks_further = false;
  if (stage != Stage::confirm) {
    sampling.passes = stage == Stage::screen ? 1 : 2;
    sampling.warmup = 0;
    if (bytes >= long_enough_alone) sampling.iterations = 1;
  }
  sampling.samples = sampling.passes * samples_in_pass;
  return sampling;
}

/// Why no rule may name the case's algorithm, or an empty string.
std::string why_withheld(const RuleSafety& safety, const Settings& settings) {
  std::vector<std::string> options;
  if (safety.needs_commutative && !settings.value(axes::commutative))
    options.emplace_back("--commutative");
  if (safety.needs_same_counts && !settings.value(axes::same_counts))
    options.emplace_back("--same-counts");
  if (!safety.never.empty() || options.empty()) return safety.never;
  return "it needs " + join(options, " and ");
}

/// All candidates of a trial, as cases of `latency`. The library's choice is the first.
Group as_latency(PlanRequest request, const Trial& trial, const OperationEntry& operation,
                 const LibraryAlgorithms& library) {
  request.test = latency_test::Entry::name;
  request.operations = {&operation};
  Settings& settings = request.settings;
  settings.set(axes::sizes, {trial.bytes})
      .set(axes::type, {type_for(trial.bytes)})
      .set(axes::mode, {Mode::blocking})
      .set(axes::start, {axes::Start::clock})
      .set(axes::algorithm, {axes::Algorithm::native, axes::Algorithm::portable});
  if (!trial.groups.empty()) settings.set_text(axes::groups, trial.groups);
  // A name may be that of another operation's algorithm.
  std::vector<std::string> names;
  for (const LibraryAlgorithm& own : chosen_algorithms(library, {.op = trial.op}, settings))
    names.push_back(own.name);
  settings.clear(axes::mpi_algorithm);
  if (!names.empty()) settings.set(axes::mpi_algorithm, names);
  return latency_test::plan(request).front();
}

Group group_of(const PlanRequest& request, Stage stage, const Trial& trial,
               const LibraryAlgorithms& library) {
  const OperationEntry& operation = *operation_named(request, trial.op);
  Group group{.sampling = sampling_in(stage, trial.bytes, request.sampling)};
  Reason refusal;
  Group all = as_latency(request, trial, operation, library);
  for (Case& planned : all.cases) {
    if (!group.cases.empty()) {
      if (refusal.empty()) refusal = planned.skip;
      if (!planned.skip.empty() ||
          (stage != Stage::screen &&
           std::ranges::count(trial.candidates, candidate_of(planned.key)) == 0))
        continue;
      planned.baselines = {{"vs_native", 0}};
    }
    planned.key.test = Entry::name;
    axes::start.clear(planned.key);
    axes::start.pass_to(planned, axes::Start::clock);
    facts::stage.set(planned.resolved, stage);
    if (forcing_in(planned) != nullptr) {
      const std::string why =
          why_withheld(library.safety_of(algorithm_use_of(planned, record_in(operation)->info)),
                       request.settings);
      if (!why.empty()) facts::withheld.set(planned.resolved, why);
    }
    group.cases.push_back(std::move(planned));
  }
  // Otherwise the library's choice would seem to have won.
  if (stage == Stage::screen && std::ranges::none_of(group.cases, forcing_in)) {
    group.cases.resize(1);
    if (group.cases[0].skip.empty())
      group.cases[0].skip =
          "no algorithm can be tried: " +
          (refusal.empty() ? "the library has none to choose, or none that was named"
                           : std::string(refusal));
  }
  return group;
}

Case skipped_on(const std::string& backend, const PlanRequest& request) {
  const int ranks = request.placement.ranks();
  return {
      .key = {Entry::name, request.operations.front()->name, backend, Mode::blocking, {}, ranks},
      .skip =
          ranks < 2 ? without_two_ranks(ranks) : backend + " has no algorithms of its own to tune"};
}

}  // namespace

ElementType type_for(std::uint64_t bytes) {
  if (bytes % 8 == 0) return ElementType::float64;
  return bytes % 4 == 0 ? ElementType::int32 : ElementType::int8;
}

std::string pack_trials(Stage stage, const std::vector<Trial>& trials) {
  return wire::pack(stage, trials);
}

std::vector<Group> plan(const PlanRequest& given) {
  PlanRequest request = given;
  std::vector<Group> groups;
  request.backends.clear();
  for (const std::string& backend : given.backends) {
    if (algorithms_of(given.registry, backend) != nullptr) {
      request.backends.push_back(backend);
    } else if (!given.follow_up) {
      groups.push_back({{skipped_on(backend, given)}});
    }
  }
  if (request.backends.empty()) return groups;
  const LibraryAlgorithms& library = *algorithms_of(request.registry, request.backends.front());
  Stage stage = Stage::screen;
  std::vector<Trial> trials;
  if (request.follow_up) {
    wire::unpack(*request.follow_up, stage, trials);
  } else {
    trials = first_trials(request, library);
  }
  for (const Trial& trial : trials) groups.push_back(group_of(request, stage, trial, library));
  return groups;
}

}  // namespace wirelap::detail::tune_test
