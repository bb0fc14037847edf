#include "plan/planner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/words.hpp"
#include "plan/case_count.hpp"
#include "plan/device_choice.hpp"
#include "plan/selection.hpp"
#include "plan/support.hpp"

namespace wirelap {
namespace {

Sampling sampling_of(const Test& test, std::span<const AnyAxis> own_axes, const RunSpec& spec) {
  const auto chosen = [&](const auto& axis) {
    const bool listed = std::ranges::count(own_axes, &axis, &AnyAxis::identity) > 0;
    return listed ? spec.settings.find(axis) : std::nullopt;
  };
  Sampling sampling{.time = chosen(axes::time).value_or(test.time),
                    .iterations = chosen(axes::iterations),
                    .samples = chosen(axes::samples),
                    .warmup = chosen(axes::warmup),
                    .verify = !spec.settings.value(axes::no_verify),
                    .tail = chosen(axes::tail).value_or(false)};
  sampling.passes = chosen(axes::passes).value_or(sampling.passes);
  if (const auto precision = chosen(axes::precision);
      precision && spec.settings.has(axes::precision)) {
    sampling.precision = precision->share;
    sampling.precision_is_asked = true;
  }
  return sampling;
}

void check_against_job(std::span<const AnyAxis> axes, const Settings& settings, int ranks) {
  for (const AnyAxis& axis : axes) {
    if (!axis.check) continue;
    try {
      for (const Value& value : settings.stored(axis)) axis.check(value, ranks);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("--{}: {}", axis.name, error.what()));
    }
  }
}

/// The sets of back ends that may be open together.
std::vector<std::vector<std::string>> open_together(std::span<const BackendChoice> backends) {
  std::vector<std::vector<std::string>> sets(1);
  for (const BackendChoice& choice : backends) {
    (choice.isolated ? sets.emplace_back() : sets.front()).push_back(choice.name);
  }
  if (sets.front().empty()) sets.erase(sets.begin());
  return sets;
}

void skip_what_cannot_run(Group& group, const Registry& registry, const Placement& placement) {
  for (Case& planned : group.cases) planned.skip = why_unsupported(registry, planned);
  // A tenth is left for the libraries' own buffers.
  const double needed = memory_of(group, placement.ranks_sharing_memory);
  if (needed <= 0.9 * static_cast<double>(placement.memory)) return;
  for (Case& planned : group.cases) {
    if (!planned.skip.empty()) continue;
    planned.skip = {
        fmt::format("needs {} of memory on a host that has {} available; use smaller sizes, a "
                    "smaller window, "
                    "or fewer back ends or ranks per host",
                    format_memory(needed), format_memory(static_cast<double>(placement.memory))),
        ReasonCode::out_of_memory};
  }
}

std::vector<Group> plan_test(const Registry& registry, const Test& test, const RunSpec& spec,
                             const Placement& placement, const std::vector<std::string>& backends,
                             const std::optional<std::string>& follow_up) {
  const std::vector<AnyAxis> own_axes = axes_of(test);
  check_against_job(own_axes, spec.settings, placement.ranks());
  std::vector<Group> groups =
      test.plan({registry, placement, test.name, select_operations(test, spec.settings), backends,
                 sampling_of(test, own_axes, spec), follow_up, settings_for(test, spec.settings)});
  std::erase_if(groups, [](const Group& group) { return group.cases.empty(); });
  for (Group& group : groups) {
    // A test may have made its cases without `PlanRequest::group`, which sets this param.
    for (Case& planned : group.cases)
      axes::verify_all.set(planned.key, spec.settings.value(axes::verify_all));
    skip_what_cannot_run(group, registry, placement);
  }
  return groups;
}

std::string text_of_memory(const Settings& settings) {
  std::vector<std::string> values;
  for (const Value& value : settings.stored(axes::memory_kinds)) values.push_back(value.text());
  return join(values, ",");
}

/// A hash of the cases and their sampling, for the ranks to compare.
std::string fingerprint(std::span<const Group> groups) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  const auto mix = [&](const std::string& text) {
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  };
  for (const Group& group : groups) {
    const Sampling& s = group.sampling;
    mix(fmt::format("{} {} {} {} {} {} {} {};", s.time.count(), s.precision,
                    s.iterations.value_or(0), s.samples.value_or(0), s.warmup ? *s.warmup + 1 : 0,
                    s.verify, s.tail, s.passes));
    for (const Case& planned : group.cases)
      mix(planned.key.text() + planned.variant + (planned.skip.empty() ? ";" : " skipped;"));
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace

Plan start_plan(Job& job, const Registry& registry, RunSpec spec, const Placement& placement) {
  Plan plan{std::move(spec)};
  // The devices come first, because a back end chooses each rank's NIC by its device.
  require_same(job, text_of_memory(plan.spec.settings), "--memory");
  agree_on_devices(job, device_kinds(plan.spec.settings), plan.spec.settings);
  plan.backends = choose_backends(job, registry, plan.spec.settings, placement);
  return plan;
}

std::vector<Group> plan_groups(const Registry& registry, const RunSpec& spec,
                               std::span<const BackendChoice> backends,
                               const Placement& placement) {
  const std::vector<const Test*> tests = select_tests(registry, spec);
  const CaseCount count;
  std::vector<Group> groups;
  for (const std::vector<std::string>& names : open_together(backends)) {
    for (const Test* test : tests) {
      std::ranges::move(plan_test(registry, *test, spec, placement, names, {}),
                        std::back_inserter(groups));
    }
  }
  return groups;
}

void finish_plan(Job& job, const Registry& registry, Plan& plan) {
  require_same(job, fingerprint(plan.groups), "plan");
  if (plan.groups.empty() && !select_tests(registry, plan.spec).empty())
    throw UsageError("these options leave no case; sizes must hold whole elements or partitions");
  plan.unused_options = unused_options(registry, plan);
  for (const Test* test : select_tests(registry, plan.spec)) {
    if (!test->load) continue;
    std::vector<Case*> cases;
    for (Group& group : plan.groups) {
      for (Case& planned : group.cases) {
        // A process that plans alone, before it starts the ranks, has no part of the input.
        if (planned.key.test == test->name && planned.key.ranks == job.size() &&
            planned.skip.empty())
          cases.push_back(&planned);
      }
    }
    if (!cases.empty()) test->load(job, plan.spec.settings, cases);
  }
}

std::vector<Group> plan_follow_up(Job& job, const Registry& registry, const Plan& plan,
                                  std::span<const Row> rows, std::size_t round) {
  std::vector<Group> groups;
  for (const Test* test : select_tests(registry, plan.spec)) {
    if (!test->follow_up || round >= test->most_follow_ups) continue;
    std::string wanted = job.rank() == 0 ? test->follow_up(rows) : "";
    job.broadcast(wanted);
    if (wanted.empty()) continue;
    for (const std::vector<std::string>& backends : open_together(plan.backends)) {
      std::ranges::move(plan_test(registry, *test, plan.spec, job.placement(), backends, wanted),
                        std::back_inserter(groups));
    }
  }
  return groups;
}

double memory_of(const Group& group, int ranks) {
  double total = 0;
  std::map<std::pair<std::string, MemoryKinds>, double> by_backend;
  for (const Case& planned : group.cases) {
    const MemoryKinds kinds = planned.demands.abilities.buffers;
    const bool is_on_host = kinds.origin == MemoryKind::host || kinds.target == MemoryKind::host;
    if (!planned.skip.empty() || !is_on_host) continue;
    const double own = planned.memory * ranks + planned.root_memory;
    double& shared = by_backend[{planned.key.backend, kinds}];
    if (planned.shares_memory) {
      shared = std::max(shared, own);
    } else {
      total += own;
    }
  }
  for (const auto& [backend, bytes] : by_backend) total += bytes;
  return total;
}

}  // namespace wirelap
