#include "files/damage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"

namespace wirelap {
namespace {

constexpr auto names_of_damage = std::to_array<std::string_view>(
    {"wrong data", "incomplete", "failed launch", "impossible figure", "copied launch",
     "mixed set-ups", "other job"});

}  // namespace

std::string_view name_of(Damage::Kind kind) { return names_of_damage.at(kind); }

std::vector<std::string> texts_of(std::span<const Damage> damage) {
  std::vector<std::string> texts;
  for (const Damage& own : damage) texts.push_back(own.text);
  return texts;
}

void keep_damage(Context& context, std::span<const Damage> damage) {
  std::vector<std::string> lines;
  for (const Damage& own : damage) {
    lines.push_back(fmt::format("{}: {}", name_of(own.kind), own.text));
    std::ranges::replace(lines.back(), '\n', ' ');
  }
  if (!lines.empty()) facts::run::damage.set(context.run, join(lines, "\n"));
}

std::vector<Damage> kept_damage(const Context& context) {
  std::vector<Damage> damage;
  if (!facts::run::damage.is_in(context.run)) return damage;
  for (const std::string& line : split(facts::run::damage.text(context.run), '\n')) {
    const std::size_t colon = line.find(": ");
    const auto* const name = std::ranges::find(names_of_damage, line.substr(0, colon));
    // A kind that a later release adds is still damage.
    damage.push_back(name == names_of_damage.end() || colon == std::string::npos
                         ? Damage{Damage::incomplete, line}
                         : Damage{static_cast<Damage::Kind>(name - names_of_damage.begin()),
                                  line.substr(colon + 2)});
  }
  return damage;
}

}  // namespace wirelap
