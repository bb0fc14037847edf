#include "measure/planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/text/units.hpp>

#include "text/words.hpp"

namespace wirelap {
namespace {

bool takes_option(const Test& test, const std::string& name) {
  return std::ranges::count(test.options, name, &Option::name) > 0;
}

bool selects(const std::string& word, const OperationEntry& entry) {
  return word == "all" || word == entry.name || (!word.empty() && word == entry.group);
}

std::vector<std::string> operation_words(const Options& options) {
  return options.has("op") ? split(options.given().at("op"), ',') : std::vector<std::string>{};
}

void check_operations(const Registry& registry, std::span<const Test* const> tests,
                      const Options& options) {
  std::vector<std::string> known{"all"};
  for (const Test* test : tests) {
    for (const OperationEntry& entry : test->operations) {
      add_once(known, entry.name);
      if (!entry.group.empty()) add_once(known, entry.group);
    }
  }
  for (const std::string& word : operation_words(options)) {
    if (std::ranges::count(known, word) > 0) continue;
    for (const Test& other : registry.tests()) {
      if (std::ranges::count(other.operations, word, &OperationEntry::name) > 0) {
        throw UsageError(fmt::format(
            "no selected test has the operation '{}'; try `wirelap run {}`", word, other.name));
      }
    }
    throw unknown_word("operation", word, known);
  }
}

/// The values of `--op` that the test knows, or its defaults if it knows none of them.
std::vector<const OperationEntry*> operations_of(const Test& test, const Options& options) {
  std::vector<const OperationEntry*> chosen;
  for (const std::string& word : operation_words(options)) {
    for (const OperationEntry& entry : test.operations) {
      if (selects(word, entry) && std::ranges::count(chosen, &entry) == 0) chosen.push_back(&entry);
    }
  }
  if (!chosen.empty()) return chosen;
  for (const OperationEntry& entry : test.operations) {
    if (entry.by_default) chosen.push_back(&entry);
  }
  return chosen;
}

Sampling sampling_of(const Test& test, const Options& options) {
  const auto count = [&](const char* name, std::uint64_t least, std::uint64_t most) {
    return options.get_if_given(name, [&](auto text) { return parse_count(text, least, most); });
  };
  Sampling sampling{.time = test.time, .verify = !options.has("no-verify")};
  sampling.tail = options.has("tail") && takes_option(test, "tail");
  if (options.has("time") && takes_option(test, "time"))
    sampling.time = options.get("time", "", parse_duration);
  if (!takes_option(test, "samples")) return sampling;
  sampling.precision = options.get("precision", "1%", parse_percent);
  sampling.iterations = count("iterations", 1, 1'000'000'000'000);
  sampling.samples = count("samples", 1, 1'000'000);
  sampling.warmup = count("warmup", 0, 1'000'000'000'000);
  return sampling;
}

/// The sets of back ends that may be open together.
std::vector<std::vector<std::string>> phases_of(std::span<const BackendChoice> backends) {
  std::vector<std::vector<std::string>> phases(1);
  for (const BackendChoice& choice : backends) {
    (choice.isolated ? phases.emplace_back() : phases.front()).push_back(choice.name);
  }
  if (phases.front().empty()) phases.erase(phases.begin());
  return phases;
}

void skip_what_cannot_run(Group& group, const Registry& registry, const Placement& placement) {
  for (Case& planned : group.cases) {
    if (planned.skip.empty() && registry.find_kernel(planned) == nullptr) {
      planned.skip = fmt::format("the {} back end has no '{}'", family_of(planned.key.backend),
                                 planned.key.op);
    }
  }
  // A tenth is left for the libraries' own buffers.
  const double needed = memory_of(group, placement.ranks_sharing_memory);
  if (needed <= 0.9 * static_cast<double>(placement.memory)) return;
  for (Case& planned : group.cases) {
    if (!planned.skip.empty()) continue;
    planned.skip = fmt::format(
        "needs {} of memory on a host that has {} available; use smaller sizes, a smaller window, "
        "or fewer back ends or ranks per host",
        format_memory(needed), format_memory(static_cast<double>(placement.memory)));
  }
}

}  // namespace

std::vector<Option> selection_options() {
  return {
      {"backend", "LIST", "mpi, ofi, or ofi:PROVIDER such as ofi:shm, ofi:tcp (default mpi,ofi)"},
      {"op", "LIST", "Operations, groups of them, or all; see `wirelap list`"},
      {"mode", "LIST", "blocking, nonblocking (default both)"},
      {"wait", "poll|native", "How nonblocking MPI waits: the progress loop (default) or MPI_Wait"},
      {"no-verify", "", "Leave out the data check"},
  };
}

std::vector<Option> sampling_options() {
  return {
      {"time", "DURATION", "Cap on sampling time per case (default 30ms; overlap 150ms; bsp 3ms)"},
      {"precision", "PERCENT", "Wanted half-width of the 95% interval (default 1%)"},
      {"iterations", "N", "Operations per sample, instead of the pilot's choice"},
      {"samples", "N", "Samples per case, instead of the pilot's choice"},
      {"warmup", "N", "Untimed operations before sampling"},
  };
}

Group PlanRequest::group(const Case& model, Needs needs) const {
  return group({&model, 1}, needs, [](const Case&) { return true; });
}

Group PlanRequest::group(std::span<const Case> models, Needs needs,
                         const std::function<bool(Case&)>& takes) const {
  const bool waits_natively = options.choice("wait", {"poll", "native"}) == "native";
  const auto modes = options.choices("mode", "blocking,nonblocking", {"blocking", "nonblocking"});
  // `--wait` changes, and so identifies, only nonblocking MPI cases.
  const auto settle_wait = [&](CaseKey& key) {
    key.params.erase("wait");
    if (waits_natively && key.mode == Mode::nonblocking && key.backend == "mpi") {
      key.params["wait"] = "native";
    }
  };
  Group made{.sampling = sampling, .needs = needs};
  for (const std::string& backend : backends) {
    for (const Case& model : models) {
      for (const std::string& mode : modes) {
        Case planned = model;
        planned.key.test = test;
        planned.key.backend = backend;
        planned.key.mode = mode == "blocking" ? Mode::blocking : Mode::nonblocking;
        planned.key.ranks = placement.ranks();
        planned.iterations = sampling.iterations;
        settle_wait(planned.key);
        if (takes(planned)) made.cases.push_back(std::move(planned));
      }
    }
  }
  made.compare("vs_blocking", [&](CaseKey& key) {
    key.mode = Mode::blocking;
    settle_wait(key);
  });
  // Against MPI's own collective where both are there, since the later baseline replaces the
  // earlier.
  for (const bool portable : {true, false}) {
    made.compare("vs_mpi", [&](CaseKey& key) {
      if (std::exchange(key.backend, "mpi") == "mpi") return;
      if (portable) key.params["algorithm"] = "portable";
      settle_wait(key);
    });
  }
  return made;
}

std::vector<const Test*> select_tests(const Registry& registry, std::span<const std::string> names,
                                      const Options& options) {
  std::vector<const Test*> tests;
  std::vector<std::string> known;
  for (const Test& test : registry.tests()) {
    known.push_back(test.name);
    if (names.empty() && test.by_default) tests.push_back(&test);
  }
  for (const std::string& list : names) {
    for (const std::string& name : split(list, ',')) {
      const Test* test = registry.find_test(name);
      if (test == nullptr) throw unknown_word("test", name, known);
      if (std::ranges::count(tests, test) == 0) tests.push_back(test);
    }
  }
  for (const auto& given : options.given()) {
    std::vector<std::string> takers;
    for (const Test& test : registry.tests()) {
      if (takes_option(test, given.first)) takers.push_back(test.name);
    }
    const auto takes = [&](const Test* test) { return takes_option(*test, given.first); };
    if (!takers.empty() && std::ranges::none_of(tests, takes)) {
      throw UsageError(fmt::format("no selected test uses --{}; it is an option of {}", given.first,
                                   join(takers)));
    }
  }
  check_operations(registry, tests, options);
  return tests;
}

std::vector<Group> make_plan(const Registry& registry, std::span<const Test* const> tests,
                             const Options& options, const Placement& placement,
                             std::span<const BackendChoice> backends,
                             const std::optional<std::string>& follow_up) {
  std::vector<Group> plan;
  for (const std::vector<std::string>& phase : phases_of(backends)) {
    for (const Test* test : tests) {
      const PlanRequest request{registry,
                                options,
                                placement,
                                test->name,
                                operations_of(*test, options),
                                phase,
                                sampling_of(*test, options),
                                follow_up};
      for (Group& group : test->plan(request)) {
        skip_what_cannot_run(group, registry, placement);
        if (!group.cases.empty()) plan.push_back(std::move(group));
      }
    }
  }
  return plan;
}

std::vector<Group> follow_up_plan(Job& job, const Registry& registry,
                                  std::span<const Test* const> tests, const Options& options,
                                  std::span<const BackendChoice> backends,
                                  std::span<const Row> rows) {
  std::vector<Group> plan;
  for (const Test* test : tests) {
    if (!test->follow_up) continue;
    std::string wanted = job.rank() == 0 ? test->follow_up(rows) : "";
    job.broadcast(wanted);
    if (wanted.empty()) continue;
    std::ranges::move(make_plan(registry, {&test, 1}, options, job.placement(), backends, wanted),
                      std::back_inserter(plan));
  }
  return plan;
}

void conclude_tests(const Registry& registry, std::vector<Row>& rows) {
  for (const Test& test : registry.tests()) {
    const auto is_own = [&](const Row& row) { return row.key.test == test.name; };
    const auto first = std::ranges::find_if(rows, is_own);
    if (!test.conclude || first == rows.end()) continue;
    const auto last = std::stable_partition(first, rows.end(), is_own);
    std::vector<Row> own(std::make_move_iterator(first), std::make_move_iterator(last));
    test.conclude(own);
    rows.insert(rows.erase(first, last), std::make_move_iterator(own.begin()),
                std::make_move_iterator(own.end()));
  }
}

double memory_of(const Group& group, int ranks) {
  double total = 0;
  std::map<std::string, double> by_backend;
  for (const Case& planned : group.cases) {
    if (!planned.skip.empty()) continue;
    const double own = planned.memory * ranks + planned.root_memory;
    double& shared = by_backend[planned.key.backend];
    if (planned.shares_memory) {
      shared = std::max(shared, own);
    } else {
      total += own;
    }
  }
  for (const auto& [backend, bytes] : by_backend) total += bytes;
  return total;
}

std::string fingerprint(std::span<const Group> plan) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  const auto mix = [&](const std::string& text) {
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  };
  for (const Group& group : plan) {
    const Sampling& s = group.sampling;
    mix(fmt::format("{} {} {} {} {} {} {};", s.time.count(), s.precision, s.iterations.value_or(0),
                    s.samples.value_or(0), s.warmup ? *s.warmup + 1 : 0, s.verify, s.tail));
    for (const Case& planned : group.cases) mix(planned.key.text() + planned.variant + ";");
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace wirelap
