#include "command/imb/flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/suites/tests/flood/axes.hpp>

#include "base/number.hpp"
#include "base/words.hpp"
#include "command/front_end.hpp"
#include "files/read.hpp"

namespace wirelap::cli::imb_front_end {
namespace {

namespace flags {
constexpr auto msglog =
    text_option("msglog", "[MIN:]MAX", "Sizes: 0, and these powers of two (default 0:22)");
constexpr auto msglen = text_option("msglen", "FILE", "Sizes, one on each line");
constexpr auto iter = text_option(
    "iter", "N[,MIB]", "At most N repetitions, which move at most so many MiB (default 1000,40)");
constexpr auto time =
    text_option("time", "SECONDS", "Fewer repetitions, if a size would take longer (default 10)");
constexpr auto npmin =
    text_option("npmin", "N", "The fewest processes, which then double (default 2)");
constexpr auto multi =
    text_option("multi", "0|1", "As many groups at once as fit; 1 prints each group");
constexpr auto map =
    text_option("map", "PxQ", "Count the ranks as 0, P, 2P and so on, for P on each of Q hosts");
constexpr auto off_cache = text_option(
    "off_cache", "-1|MIB[,LINE]", "Rotate through more buffers than the hosts' last cache holds");
constexpr std::array all{&msglog, &msglen, &iter, &time, &npmin, &multi, &map, &off_cache};
}  // namespace flags

/// Calls `read` with the parts of the flag's value, if it is given.
template <class Read>
void read_parts(const Arguments& arguments, const Axis<std::string>& flag, char separator,
                std::size_t most_parts, Read read) {
  if (!arguments.has(flag)) return;
  const std::string text = arguments.value(flag);
  try {
    const Words parts = split(text, separator);
    if (parts.size() > most_parts)
      throw UsageError(fmt::format("'{}' is not {}", text, flag.placeholder));
    read(parts);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("-{}: {}", flag.name, error.what()));
  }
}

int whole_number(const std::string& text, std::uint64_t least, std::uint64_t most) {
  return static_cast<int>(parse_count(text, least, most));
}

double plain_number(const std::string& text) {
  const std::optional<Quantity> quantity = split_quantity(text);
  if (!quantity || !quantity->unit.empty())
    throw UsageError(fmt::format("'{}' is no number", text));
  return quantity->number;
}

std::vector<std::uint64_t> sizes_in_file(const std::string& file) {
  constexpr std::size_t most_sizes = 1000;
  const std::string text = read_file(file, 1 << 20);
  std::vector<std::uint64_t> sizes;
  for (int number = 1; const std::string& line : split(without_byte_order_mark(text), '\n')) {
    try {
      const std::string_view size = trim(std::string_view(line).substr(0, line.find('#')));
      if (!size.empty()) sizes.push_back(parse_size(size));
      if (sizes.size() > most_sizes) throw UsageError(fmt::format("over {} sizes", most_sizes));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}, line {}: {}", file, number, error.what()));
    }
    ++number;
  }
  if (sizes.empty()) throw UsageError(file + " holds no size");
  return sizes;
}

std::vector<std::uint64_t> powers_of_two(int least, int most) {
  if (most < least) throw UsageError("the range ends below its start");
  std::vector<std::uint64_t> sizes{0};
  for (int power = least; power <= most; ++power) sizes.push_back(std::uint64_t{1} << power);
  return sizes;
}

Words benchmark_names() {
  Words names;
  for (const Benchmark& own : benchmarks()) names.emplace_back(own.name);
  return names;
}

std::vector<const Benchmark*> benchmarks_named(const Words& lists) {
  std::vector<const Benchmark*> chosen;
  for (const std::string& name : lists.empty() ? Words{} : split(join(lists, ","), ',')) {
    const Benchmark* found = find_benchmark(name);
    if (found == nullptr) throw unknown_word("benchmark", name, benchmark_names());
    if (std::ranges::count(chosen, found) == 0) chosen.push_back(found);
  }
  for (const Benchmark& own : benchmarks()) {
    if (lists.empty() && own.kind != Kind::flood) chosen.push_back(&own);
  }
  return chosen;
}

/// The process counts of a benchmark's tables: `fewest`, twice that and so on, and then all ranks.
std::vector<int> process_counts(Kind kind, int fewest, int ranks) {
  if (kind == Kind::pair) return {2};
  if (kind == Kind::flood) {
    fewest += fewest % 2;
    ranks -= ranks % 2;
  }
  std::vector<int> counts;
  for (int count = std::max(fewest, 2); count < ranks; count *= 2) counts.push_back(count);
  counts.push_back(ranks);
  return counts;
}

std::vector<std::uint64_t> sizes_for(Kind kind, std::vector<std::uint64_t> sizes) {
  if (kind == Kind::barrier) return {0};
  if (kind != Kind::reduction) return sizes;
  std::erase_if(sizes, [](std::uint64_t size) { return size > 0 && size < sizeof(float); });
  for (std::uint64_t& size : sizes) size = round_up(size, sizeof(float));
  return sizes;
}

}  // namespace

Syntax syntax_of(const Registry& registry) {
  std::vector<AnyAxis> theirs;
  for (const Axis<std::string>* flag : flags::all) theirs.emplace_back(*flag);
  return {"wirelap imb",
          "The flags, method and output of the Intel MPI Benchmarks' IMB-MPI1. A link of that name "
          "does the same.",
          {"BENCHMARK", "[BENCHMARK...]",
           join(benchmark_names()) + ". By default all but the last two"},
          {{"IMB's flags", theirs, true}, front_end_options(registry)},
          "  mpirun -n 8 wirelap imb PingPong Allreduce -msglog 3:20 -npmin 8\n"
          "  wirelap imb uniband --backend ofi -o uniband.json\n"};
}

Arguments parse_flags(const Registry& registry, const Words& words) {
  Words spelled;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with('-') || word->starts_with("--") || *word == "-o" || *word == "-n") {
      spelled.push_back(*word);
      continue;
    }
    const std::string name = word->substr(1, word->find('=') - 1);
    if (std::ranges::count(flags::all, name, &Axis<std::string>::name) == 0) {
      Words known;
      for (const Axis<std::string>* flag : flags::all)
        known.push_back(std::string("-") + flag->name);
      throw UsageError(
          fmt::format("IMB-MPI1's flag '-{}' is not supported; {} are", name, join(known)));
    }
    spelled.push_back("-" + *word);
    if (word->find('=') != std::string::npos) continue;
    if (++word == words.end()) throw UsageError(fmt::format("-{} needs a value", name));
    spelled.back() += "=" + *word;
  }
  return parse(syntax_of(registry), spelled);
}

std::span<const int> Table::group(int index) const {
  const auto size = static_cast<std::size_t>(processes());
  return std::span(ranks).subspan(static_cast<std::size_t>(index) * size, size);
}

CaseKey Table::case_of(std::uint64_t size) const {
  CaseKey key = benchmark->case_of(size, processes(), group_count());
  if (off_cache && key.bytes) {
    axes::cache.set(key, axes::Cache::cold);
    axes::buffers.clear(key);
  }
  return key;
}

Choices::Choices(const Arguments& arguments)
    : chosen(benchmarks_named(arguments.operands)),
      sizes(powers_of_two(0, 22)),
      sizes_are_from_file(arguments.has(flags::msglen)),
      off_cache(arguments.has(flags::off_cache)) {
  read_parts(arguments, flags::msglog, ':', 2, [&](const Words& ends) {
    sizes = powers_of_two(ends.size() > 1 ? whole_number(ends.front(), 0, 30) : 0,
                          whole_number(ends.back(), 0, 30));
  });
  read_parts(arguments, flags::msglen, '\n', 1,
             [&](const Words& file) { sizes = sizes_in_file(file[0]); });
  // A third part counts only in IMB's other programs.
  read_parts(arguments, flags::iter, ',', 3, [&](const Words& parts) {
    std::vector<std::uint64_t> counts;
    for (const std::string& part : parts) counts.push_back(parse_count(part, 1, INT32_MAX));
    most_repetitions = counts[0];
    if (counts.size() > 1) most_volume = counts[1] << 20;
  });
  read_parts(arguments, flags::time, ',', 1, [&](const Words& parts) {
    longest = parse_duration(fmt::format("{:f}s", plain_number(parts[0])));
  });
  read_parts(arguments, flags::npmin, ',', 1, [&](const Words& parts) {
    fewest_processes = whole_number(parts[0], 1, 1'000'000'000);
  });
  read_parts(arguments, flags::multi, ',', 1, [&](const Words& parts) {
    if (parts[0] != "-1") multi = whole_number(parts[0], 0, 1);
  });
  read_parts(arguments, flags::map, 'x', 2, [&](const Words& sides) {
    if (sides.size() < 2) throw UsageError(fmt::format("'{}' is not PxQ, such as 4x2", sides[0]));
    map_rows = whole_number(sides[0], 1, 1'000'000);
    map_columns = whole_number(sides[1], 1, 1'000'000);
  });
  read_parts(arguments, flags::off_cache, ',', 2, [&](const Words& parts) {
    for (const std::string& part : parts) plain_number(part);
    off_cache = plain_number(parts[0]) != 0;
  });
}

std::vector<Table> Choices::tables(int ranks) const {
  if (ranks < 2) throw UsageError("IMB-MPI1 takes at least two ranks");
  const std::int64_t mapped = std::int64_t{map_rows} * map_columns;
  const bool reorders = map_rows > 1 && map_columns > 1;
  if (mapped > ranks || (reorders && mapped != ranks)) {
    throw UsageError(fmt::format("-map {}x{} is for {} ranks, and there are {}", map_rows,
                                 map_columns, mapped, ranks));
  }
  std::vector<Table> all;
  for (const Benchmark* benchmark : chosen) {
    for (const int processes : process_counts(benchmark->kind, fewest_processes, ranks)) {
      const axes::Groups groups{multi ? axes::Groups::By::each : axes::Groups::By::first, processes,
                                reorders ? map_rows : 1};
      all.push_back(
          {benchmark, groups, groups.order(ranks), sizes_for(benchmark->kind, sizes), off_cache});
    }
  }
  return all;
}

}  // namespace wirelap::cli::imb_front_end
