#include "command/campaign/conditions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/uuid/name_generator_sha1.hpp>
#include <filesystem>
#include <tuple>

#include "base/command_line.hpp"
#include "base/words.hpp"
#include "files/read.hpp"
#include "job/host.hpp"
#include "launch/supervise.hpp"
#include "measure/context.hpp"
#include "reports/text_grid.hpp"

namespace wirelap::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view digest_start = "digest ";

/// Variables that choose a program's libraries, or tune those below a back end's own.
constexpr auto library_prefixes = std::to_array<std::string_view>(
    {"LD_PRELOAD", "LD_LIBRARY_PATH", "LD_AUDIT", "LD_BIND_NOW", "GLIBC_TUNABLES", "MALLOC_",
     "HUGETLB_", "OPAL_PREFIX", "HCOLL_", "UCC_", "SHARP_COLL_", "MLX5_", "IBV_", "RDMAV_"});

std::string digest_of(const std::string& text) {
  const boost::uuids::uuid hash = boost::uuids::name_generator_sha1(boost::uuids::ns::url())(text);
  return fmt::format("{:02x}", fmt::join(hash.begin(), hash.begin() + 8, ""));
}

/// A file that only other hosts can see has no digest.
std::string digest_of_file(const fs::path& file) {
  std::error_code absent;
  if (!fs::is_regular_file(file, absent) || ::access(file.c_str(), R_OK) != 0) return "unknown";
  // Many setups share a program, and each launch asks again.
  static std::map<std::tuple<fs::path, fs::file_time_type, std::uintmax_t>, std::size_t> hashes;
  const std::tuple key(file, fs::last_write_time(file, absent), fs::file_size(file, absent));
  if (!hashes.contains(key))
    hashes.emplace(key, std::hash<std::string>()(read_file(file, UINTMAX_MAX)));
  return fmt::format("{}{:016x}", digest_start, hashes.at(key));
}

fs::path program_file(const Setup& setup) {
  return find_program(
      setup.is_own_command() ? setup.arguments.front() : setup.program.value_or(own_program()),
      setup.environment.contains("PATH") ? setup.environment.at("PATH")
                                         : environment("PATH").value_or(""));
}

Variables variables_in(const Words& settings) {
  Variables variables;
  for (const std::string& setting : settings) {
    if (const std::size_t sign = setting.find('='); sign != std::string::npos)
      variables[setting.substr(0, sign)] = setting.substr(sign + 1);
  }
  return variables;
}

Variables inherited_variables() {
  Words settings;
  for (char** entry = environ; *entry != nullptr; ++entry) settings.emplace_back(*entry);
  return variables_in(settings);
}

/// The variables that `setup` sets, and those that it inherits if they can change its figures.
Variables variables_of(const Setup& setup, std::span<const BackendFamily> families) {
  Variables variables = setup.environment;
  for (const auto& variable : inherited_variables()) {
    const std::string& name = variable.first;
    const auto begins = [&](std::string_view prefix) { return name.starts_with(prefix); };
    // A library's UUID tells one allocation from another.
    if (is_tuning_variable(name, families)
            ? !name.ends_with("_UUID")
            : std::ranges::any_of(library_prefixes, begins) && !variable.second.empty())
      variables.insert(variable);
  }
  // A shell within a shell may add the same folders again.
  if (const auto path = variables.find("LD_LIBRARY_PATH"); path != variables.end()) {
    Words folders;
    for (const std::string& folder : split(path->second, ':')) add_once(folders, folder);
    path->second = join(folders, ":");
  }
  return variables;
}

Words changes_between(const Variables& earlier, const Variables& now) {
  Variables all = earlier;
  all.insert(now.begin(), now.end());
  Words changes;
  for (const auto& part : all) {
    const std::string& name = part.first;
    const auto shown = [&](const Variables& side) -> std::string {
      if (!side.contains(name)) return "unset";
      return side.at(name).starts_with(digest_start) ? "set" : "'" + side.at(name) + "'";
    };
    const bool is_in_both = earlier.contains(name) && now.contains(name);
    if (is_in_both && earlier.at(name) == now.at(name)) continue;
    if (is_in_both && (shown(earlier) == "set" || shown(now) == "set")) {
      changes.push_back(name + " has changed");
    } else if (is_in_both || name.find(' ') == std::string::npos) {
      // A file comes and goes with the variable that names it, and needs no phrase of its own.
      changes.push_back(fmt::format("{} was {} and is now {}", name, shown(earlier), shown(now)));
    }
  }
  return changes;
}

}  // namespace

Conditions::Conditions(const Setup& setup, std::span<const BackendFamily> families)
    : parts_(variables_of(setup, families)) {
  std::string preloaded = parts_.contains("LD_PRELOAD") ? parts_.at("LD_PRELOAD") : "";
  for (auto& [name, value] : parts_) {
    if (suggests_secret(name)) value = std::string(digest_start) + digest_of(name + "=" + value);
  }
  parts_["the command"] = setup.line();
  parts_["the program"] = digest_of_file(program_file(setup));
  std::ranges::replace(preloaded, ' ', ':');
  for (const std::string& library : split(preloaded, ':')) {
    if (library.find('/') != std::string::npos)
      parts_["the library " + library] = digest_of_file(library);
  }
  for (auto& [name, value] : parts_) value = printable(std::string(trim(value)));
}

Conditions::Conditions(std::string_view text) : parts_(variables_in(split(text, '\n'))) {}

std::string Conditions::text() const {
  std::string lines;
  for (const auto& [name, value] : parts_) lines += name + "=" + value + "\n";
  return lines;
}

std::string Conditions::digest() const { return digest_of(text()); }

Words Conditions::changes_since(const Conditions& earlier) const {
  return changes_between(earlier.parts_, parts_);
}

Words changes_since_command(const std::string& campaign_command, const Setup& setup,
                            std::span<const BackendFamily> families) {
  Words words = split_command(campaign_command);
  words.erase(std::ranges::find(words, "wirelap"), words.end());
  std::array sides{variables_in(words), inherited_variables()};
  const Variables& earlier = sides.front();
  const Variables& now = sides.back();
  for (Variables& side : sides) {
    std::erase_if(side, [&](const auto& variable) {
      const std::string& name = variable.first;
      // A host that was kept to loopback, or is now, has no fabric to measure.
      const bool is_loopback =
          variable.second == "lo" && earlier.contains(name) != now.contains(name);
      return !is_tuning_variable(name, families) || suggests_secret(name) ||
             setup.environment.contains(name) || is_loopback;
    });
  }
  return changes_between(earlier, now);
}

}  // namespace wirelap::cli
