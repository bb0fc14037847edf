#include "files/launches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "results/imported.hpp"

namespace wirelap {
namespace {

/// A time may be 0, where an operation takes less than the clock can tell.
bool has_impossible_figure(const Row& row) {
  const auto is_impossible = [&](const char* metric) { return row.value(metric).value_or(0) < 0; };
  return row.status == Status::ok && (is_impossible("time") || is_impossible("rank_mean_time"));
}

void add_damage_of_run(const Results& run, const std::filesystem::path& file,
                       std::vector<Damage>& damage) {
  const Fields& about = run.context.run;
  std::ranges::move(kept_damage(run.context), std::back_inserter(damage));
  for (const Row& row : run.rows) {
    if (row.has_wrong_data())
      damage.push_back({Damage::wrong_data, row.key.text() + ": " + row.reason});
    if (has_impossible_figure(row))
      damage.push_back({Damage::impossible_figure, row.key.text() + ": its time is negative"});
  }
  if (facts::run::failure.is_in(about)) {
    damage.push_back(
        {Damage::failed_launch, fmt::format("launch {} failed: {}", file.stem().string(),
                                            facts::run::failure.text(about))});
  }
  const std::uint64_t cases = facts::run::cases.find(about).value_or(0);
  if (const std::size_t left = count_cases(run.rows); left < cases) {
    damage.push_back(
        {Damage::incomplete, fmt::format("'{}' has only {} of the {} that its run saved",
                                         file.string(), left, counted(cases, "row"))});
  }
}

/// What must be equal in the launches of one job. The hosts' names and states need not be, since a
/// scheduler chooses them.
Fields setup_of(const Context& context) {
  Fields setup;
  for (const Fact<std::string>& fact :
       {facts::run::job, facts::run::variant, facts::run::launch_command})
    setup[fact.name] = fact.text(context.run, "none");
  // A campaign has its digest for this, and may finish a folder that an earlier release began.
  if (!facts::run::job.is_in(context.run))
    setup["wirelap"] =
        facts::run::version.text(context.run) + " " + facts::run::commit.text(context.run);
  if (facts::run::setup.is_in(context.run))
    setup["the digest of the program and its environment"] = facts::run::setup.text(context.run);
  for (const auto& [name, value] : context.libraries) setup["library of " + name] = value;
  for (const auto& [backend, fields] : context.backends) {
    for (const Fact<std::string>& fact : {facts::transport, facts::provider}) {
      if (fact.text(fields, "unknown") != "unknown")
        setup[backend + " " + fact.name] = fact.text(fields);
    }
  }
  setup["ranks"] = context.ranks.size();
  setup["hosts"] = context.hosts();
  return setup;
}

void find_mixed_setups(Launches& launches) {
  std::map<std::string, std::vector<std::string>> values;
  Fields variables;
  for (const Results& run : launches.runs)
    variables.insert(run.context.environment.begin(), run.context.environment.end());
  for (const Results& run : launches.runs) {
    // The launches that are made of logs need not be of the same programs or ranks.
    if (imported::is(run.context)) continue;
    for (const auto& [name, value] : setup_of(run.context)) add_once(values[name], value.text());
    for (const auto& variable : variables)
      add_once(values[variable.first], text_of(run.context.environment, variable.first, "unset"));
  }
  std::vector<std::string> differences;
  for (const auto& [name, each] : values) {
    if (each.size() > 1) differences.push_back(name + ": " + join(each, " | "));
  }
  if (differences.empty()) return;
  launches.damage.push_back(
      {Damage::mixed_setups,
       fmt::format("the launches are of different set-ups ({}); keep a folder for each",
                   join(differences, "; "))});
}

/// Finished launches of one job have the same cases, but for those that they discovered.
void find_lacking_cases(Launches& launches) {
  struct Uses {
    const Row* owed = nullptr;  ///< A row of the case that was not discovered, if there is any.
    std::set<const Context*> launches{};
  };
  std::map<std::string, Uses> cases;
  std::vector<const Context*> finished;
  for (const Results& run : launches.runs) {
    if (!run.complete || imported::is(run.context)) continue;
    finished.push_back(&run.context);
    for (const Row& row : run.rows) {
      Uses& uses = cases[row.key.text_with_ranks()];
      uses.launches.insert(&run.context);
      if (!facts::found.is_in(row.resolved) && !facts::alone.holds(row.resolved)) uses.owed = &row;
    }
  }
  for (const auto& entry : cases) {
    const Uses& uses = entry.second;
    const auto lacks_it = [&](const Context* launch) {
      return !uses.launches.contains(launch) &&
             owes_case(*launch, uses.owed->key, **uses.launches.begin());
    };
    if (uses.owed == nullptr || std::ranges::none_of(finished, lacks_it)) continue;
    launches.damage.push_back(
        {Damage::incomplete, fmt::format("only {} of {} launches have {}", uses.launches.size(),
                                         finished.size(), entry.first)});
    return;
  }
}

/// OSU's programs tell neither their first size nor their last, so a run that has lost one shows
/// only beside a whole run, with which it shares its other end.
void find_short_runs(Launches& launches) {
  using Sizes = std::set<std::uint64_t>;
  std::map<std::tuple<std::string, bool, std::uint64_t>, Sizes> by_end;
  for (const Results& run : launches.runs) {
    std::map<std::string, Sizes> by_series;
    for (const Row& row : run.rows) {
      if (!imported::is(row) || !row.key.bytes) continue;
      by_series[series_text(row.key)].insert(*row.key.bytes);
    }
    for (const auto& [series, sizes] : by_series) {
      for (const bool is_first : {true, false}) {
        const std::uint64_t end = is_first ? *sizes.begin() : *sizes.rbegin();
        const Sizes& other = by_end.try_emplace({series, is_first, end}, sizes).first->second;
        std::vector<std::uint64_t> odd;
        std::ranges::set_symmetric_difference(sizes, other, std::back_inserter(odd));
        if (odd.empty()) continue;
        launches.damage.push_back(
            {Damage::incomplete,
             fmt::format("only some runs of {} have {} bytes; if that was meant, give each a "
                         "file, and name those",
                         series, odd.front())});
      }
    }
  }
}

}  // namespace

bool is_median(const Results& results) { return facts::run::launches.is_in(results.context.run); }

bool owes_case(const Context& launch, const CaseKey& key, const Context& having) {
  const auto names_a_host = [&](const auto& param) {
    const auto* text = std::get_if<std::string>(&param.second.variant());
    return text != nullptr && std::ranges::any_of(having.ranks, [&](const Place& place) {
             return *text == place.host || text->starts_with(place.host + "/");
           });
  };
  return std::ranges::equal(launch.ranks, having.ranks, {}, &Place::host, &Place::host) ||
         std::ranges::none_of(key.params, names_a_host);
}

std::optional<std::time_t> start_time_of(const Context& context) {
  const std::string date = facts::run::date.text(context.run);
  std::tm parts{};
  if (::strptime(date.c_str(), "%Y-%m-%dT%H:%M:%S%z", &parts) == nullptr) return std::nullopt;
  const long offset = parts.tm_gmtoff;
  return ::timegm(&parts) - offset;
}

std::size_t count_cases(std::span<const Row> rows) {
  return static_cast<std::size_t>(std::ranges::count_if(
      rows, [](const Row& row) { return !facts::found.is_in(row.resolved); }));
}

void find_damage(Launches& launches, std::size_t planned, std::size_t missing) {
  const std::vector<Results>& runs = launches.runs;
  const std::size_t all = std::max(planned, runs.size() + missing);
  if (const auto finished = std::ranges::count(runs, true, &Results::complete);
      std::cmp_less(finished, all)) {
    launches.damage.push_back(
        {Damage::incomplete,
         fmt::format("{} of {} finished", finished, counted(all, "launch", "launches"))});
  }
  for (std::size_t index = 0; index < runs.size(); ++index)
    add_damage_of_run(runs[index], launches.files[index], launches.damage);
  if (runs.size() > 1) {
    find_mixed_setups(launches);
    find_lacking_cases(launches);
    find_short_runs(launches);
    find_copies(launches);
    find_far_apart(launches);
  }
  std::ranges::stable_sort(launches.damage, {}, &Damage::kind);
  std::set<std::string> told;
  std::erase_if(launches.damage, [&](const Damage& own) { return !told.insert(own.text).second; });
}

bool is_surely_whole(const Launches& launches) {
  return !launches.runs.empty() && launches.damage.empty() &&
         std::ranges::all_of(launches.runs, [](const Results& run) {
           return facts::run::cases.is_in(run.context.run);
         });
}

}  // namespace wirelap
