#include "results/declared_facts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/words.hpp"

namespace wirelap {
namespace {

const AnyFact* fact_named(std::string_view name, DeclaredFacts declared) {
  const auto found = std::ranges::find(declared, name, &AnyFact::name);
  return found == declared.end() ? nullptr : &*found;
}

}  // namespace

bool is_of_one_launch(std::string_view key, DeclaredFacts declared) {
  const AnyFact* fact = fact_named(key, declared);
  return fact != nullptr && fact->of_one_launch;
}

void merge_facts(Fields& merged, std::span<const Row* const> rows, DeclaredFacts declared) {
  Fields firsts;
  for (const Row* row : rows) firsts.insert(row->resolved.begin(), row->resolved.end());
  for (const auto& [name, first] : firsts) {
    const Fact<bool> flag{name.c_str()};
    const auto holding =
        std::ranges::count_if(rows, [&](const Row* row) { return flag.holds(row->resolved); });
    const bool most = 2 * holding > std::ssize(rows);
    const AnyFact* fact = fact_named(name, declared);
    switch (fact != nullptr ? fact->merge : Merge::majority) {
      case Merge::keep:
        break;
      case Merge::majority:
        if (flag.find(merged).has_value()) flag.set(merged, most);
        break;
      case Merge::all:
        if (flag.find(merged).has_value()) flag.set(merged, holding == std::ssize(rows));
        break;
      case Merge::any:
        merged.emplace(name, first);
        break;
      case Merge::mark:
        most ? flag.set(merged, true) : flag.clear(merged);
        break;
      case Merge::drop:
        merged.erase(name);
        break;
    }
  }
}

std::uint64_t total_of(const Fact<std::uint64_t>& count, std::span<const Row* const> rows) {
  std::uint64_t total = 0;
  for (const Row* row : rows) total += count.find(row->resolved).value_or(0);
  return total;
}

void forget_launch(Row& row, DeclaredFacts declared) {
  std::erase_if(row.resolved,
                [&](const auto& field) { return is_of_one_launch(field.first, declared); });
  std::erase_if(row.warnings, is_about_samples);
}

std::string shortfall_of(const Row& row, DeclaredFacts declared) {
  for (const auto& [name, asked] : row.key.params) {
    const AnyFact* fact = fact_named(name, declared);
    const auto ran = row.resolved.find(name);
    if (fact == nullptr || ran == row.resolved.end()) continue;
    if ((fact->shortfall == Shortfall::if_smaller && ran->second.number() < asked.number()) ||
        (fact->shortfall == Shortfall::if_different && ran->second != asked))
      return fmt::format("{} ran as {}", name, split(ran->second.text(), ',').front());
  }
  return "";
}

}  // namespace wirelap
