#include "command/tuning.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <wirelap/suites/tests/tune/test.hpp>

#include "base/command_line.hpp"
#include "base/grouped.hpp"
#include "base/words.hpp"
#include "command/run_options.hpp"
#include "files/json.hpp"
#include "files/output_file.hpp"
#include "launch/slurm.hpp"
#include "parts/forced_algorithms.hpp"
#include "reports/text_grid.hpp"

namespace wirelap::cli {
namespace {

namespace fs = std::filesystem;
namespace tune = detail::tune_test;

fs::path campaign_beside(const fs::path& rules) { return rules.string() + ".confirm.toml"; }

Words words_of_process(pid_t process) {
  std::ifstream file(fmt::format("/proc/{}/cmdline", process));
  Words words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

/// The parent of `process`, or 0.
pid_t parent_of(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  pid_t parent = 0;
  for (std::string word; status >> word && word != "PPid:";) {
  }
  status >> parent;
  return parent;
}

/// The words that started this job, if this rank descends from its launcher, and otherwise a guess.
Words launcher_of(const Placement& placement) {
  const Words own = words_of_process(::getpid());
  // A wrapper, such as numactl, may stand between. Its words too end in this rank's arguments.
  for (pid_t above = ::getppid(); above > 0; above = parent_of(above)) {
    Words words = words_of_process(above);
    if (words.size() <= own.size() || !std::equal(own.rbegin(), own.rend() - 1, words.rbegin()))
      break;
    words.resize(words.size() - own.size());
    const std::string name = fs::path(words.front()).filename();
    if (name == "prterun") words.front() = "mpirun";  // Open MPI 5's mpirun turns into this.
    if (name == "prterun" || name == "orterun" || name.starts_with("mpi")) return words;
  }
  const std::string ranks = std::to_string(placement.ranks());
  if (slurm_role() == SlurmRole::task)
    return {"srun", "-N", std::to_string(placement.hosts.size()), "-n", ranks};
  Words hosts;
  for (int host = 0; const std::string& name : placement.hosts)
    hosts.push_back(fmt::format("{}:{}", name, std::ranges::count(placement.host_of, host++)));
  return {"mpirun", "-n", ranks, "--host", join(hosts, ",")};
}

/// A TOML string, in which a campaign finds no variable. TOML has JSON's escapes.
std::string toml_text(const std::string& text) {
  std::string plain;
  for (const char letter : text) plain.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  return dump(Json(plain), -1);
}

std::string toml_env(const std::map<std::string, std::string>& variables) {
  Words settings;
  for (const auto& [name, value] : variables) settings.push_back(name + " = " + toml_text(value));
  return "env = { " + join(settings) + " }\n";
}

/// The arguments of `wirelap run` that measure both ends of each of `rules`, which are the rows of
/// one collective on one kind of communicator.
Words run_of(const std::vector<const Row*>& rules, const Placement& placement) {
  CaseKey key = rules.front()->key;
  Words words{"latency", "--backend", "mpi",  "--mode", "blocking",
              "--start", "clock",     "--op", key.op};
  Words sizes;
  std::uint64_t divisor = 0;
  for (const Row* row : rules) {
    for (const auto bytes : {row->key.bytes, axes::up_to.find(*row)}) {
      if (bytes) add_once(sizes, format_size(*bytes));
      divisor = std::gcd(divisor, bytes.value_or(0));
    }
  }
  if (!sizes.empty()) words.insert(words.end(), {"--sizes", join(sizes, ",")});
  if (key.op.find("reduce") != std::string::npos) axes::type.set(key, tune::type_for(divisor));
  for (const char* name : {axes::type.name, axes::groups.name, axes::skew.name, axes::seed.name}) {
    if (key.params.contains(name))
      words.insert(words.end(), {fmt::format("--{}", name), text_of(key.params, name)});
  }
  if (placement.self_launched) words.insert(words.end(), {"-n", std::to_string(placement.ranks())});
  return words;
}

/// Tells one set of rules from another at the same path, whose launches must not confirm it.
std::string digest_of(const Tuning& tuning) {
  std::string all;
  for (const auto& [path, text] : tuning.files) all += text;
  return fmt::format("{:06x}", std::hash<std::string>()(all) & 0xffffff);
}

std::string campaign_for(const std::vector<const Row*>& rules, const Tuning& tuning,
                         const Placement& placement) {
  std::string text = fmt::format(
      "# Written by `wirelap run tune`. It measures both ends of each rule, with the rules and\n"
      "# without. A rule that the library ignores shows as no faster.\n"
      "name = \"The library's choice against the rules {}\"\n\n"
      "[[variant]]\nname = \"library\"\n{}\n[[variant]]\nname = \"tuned\"\n{}",
      digest_of(tuning), toml_env(tuning.variables_off), toml_env(tuning.variables));
  const auto collective = [](const Row* row) {
    return fmt::format("{}-on-{}", row->key.op, tune::rule_of(*row).value_or(Rule{}).ranks);
  };
  for (const std::vector<const Row*>& alike : grouped(rules, collective)) {
    text += fmt::format("\n[[job]]\nname = {}\nrun = {}\n", toml_text(collective(alike.front())),
                        toml_text(shell_line(run_of(alike, placement))));
    if (placement.self_launched) continue;
    text += fmt::format("launcher = {}  # It must place the ranks as they were tuned.\n",
                        toml_text(shell_line(launcher_of(placement))));
  }
  return text;
}

/// Writes the files, and returns what to tell the user.
std::string write_files(const std::vector<const Row*>& rules, const Tuning& tuning,
                        const fs::path& file, const Placement& placement) {
  std::string kept;
  for (const auto& [path, text] : tuning.files) {
    const bool is_there = fs::is_regular_file(path);
    replace_file(path, text, is_there ? OldFile::keep : OldFile::drop);
    if (is_there)
      kept += paragraph("The earlier file is kept as " + kept_file(path).string() + ".");
  }
  const fs::path campaign = campaign_beside(file);
  if (rules.empty()) {
    std::error_code absent;
    fs::remove(campaign, absent);  // It would be that of other rules.
    return kept + paragraph(fmt::format("No safe gain is sure, so {} has no rule.", file.string()));
  }
  replace_file(campaign, campaign_for(rules, tuning, placement));
  std::string text = kept + "To use the rules, at a path that every host can read:\n";
  for (const auto& [name, value] : tuning.variables)
    text += fmt::format("  export {}={}\n", name, shell_word(value));
  return text +
         fmt::format("To confirm them in new launches:\n  wirelap campaign {} --output-dir {}\n",
                     shell_word(campaign.string()), "confirm-" + digest_of(tuning));
}

}  // namespace

bool is_tuning(const RunSpec& spec) {
  return std::ranges::count(spec.tests, tune::Entry::name) > 0;
}

void check_rules_option(const RunRequest& request) {
  const std::optional<std::string> file = request.arguments.find(options::rules);
  if (!file) return;
  if (!is_tuning(request.spec)) throw UsageError("--rules is for `wirelap run tune`");
  check_own_output(request, options::rules, *file);
  check_writable(campaign_beside(*file));
}

void deliver_rules(const Registry& registry, const RunRequest& request, const Results& results,
                   const Placement& placement) {
  const auto tuned = std::ranges::find_if(
      results.rows, [](const Row& row) { return axes::outcome.find(row).has_value(); });
  if (!is_tuning(request.spec) || tuned == results.rows.end()) return;
  std::vector<const Row*> rows;
  std::vector<Rule> rules;
  for (const Row& row : results.rows) {
    const std::optional<Rule> rule = tune::rule_of(row);
    if (!rule) continue;
    rows.push_back(&row);
    rules.push_back(*rule);
  }
  const std::optional<std::string> given = request.arguments.find(options::rules);
  const fs::path file = fs::absolute(given.value_or("rules")).lexically_normal();
  const Tuning tuning =
      detail::algorithms_of(registry, tuned->key.backend)->tuning_for(rules, placement, file);
  std::string text;
  if (given && !tuning.files.empty()) {
    text = write_files(rows, tuning, file, placement);
  } else if (given) {
    text = paragraph(fmt::format("This MPI reads no rules file, so {} is not written.", *given));
  } else if (!tuning.files.empty() && !rules.empty()) {
    text = "With --rules FILE, tune writes its winners as a rules file.\n";
  }
  for (const std::string& note : rules.empty() ? Words{} : tuning.notes)
    text += note.starts_with(' ') ? note + "\n" : paragraph(note);
  if (!request.arguments.value(options::quiet) && !text.empty()) print("\n" + text);
}

}  // namespace wirelap::cli
