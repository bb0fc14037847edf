#include "job/host.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <wirelap/error.hpp>
#include <wirelap/results/facts.hpp>

#include "base/number.hpp"
#include "base/words.hpp"
#include "job/topology.hpp"

namespace wirelap {
namespace {

hwloc_topology_t topology() {
  static const Topology loaded = load_topology();
  return loaded.get();
}

/// Calls `visit(core, cpu)` for each logical processor that this thread may use.
template <class Visit>
void for_each_cpu(Visit visit) {
  const Bitmap allowed = allowed_cpus(topology());
  hwloc_obj_t cpu = nullptr;
  while ((cpu = hwloc_get_next_obj_by_type(topology(), HWLOC_OBJ_PU, cpu)) != nullptr) {
    if (hwloc_bitmap_isset(allowed.get(), cpu->os_index) == 0) continue;
    const hwloc_obj* core = hwloc_get_ancestor_obj_by_type(topology(), HWLOC_OBJ_CORE, cpu);
    // A core is numbered by its first processor, which is the same in every cgroup's view.
    visit(hwloc_bitmap_first((core != nullptr ? core : cpu)->cpuset),
          static_cast<int>(cpu->os_index));
  }
}

bool bind_to(const std::vector<int>& cpus) {
  const Bitmap set = new_bitmap();
  for (const int cpu : cpus) hwloc_bitmap_set(set.get(), static_cast<unsigned>(cpu));
  return hwloc_set_cpubind(topology(), set.get(), HWLOC_CPUBIND_THREAD) == 0;
}

/// The smallest memory limit of this process's cgroup and its ancestors, as a batch system sets it.
std::uint64_t cgroup_limit() {
  std::uint64_t limit = std::numeric_limits<std::uint64_t>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string mount = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    const char* file = unified ? "memory.max" : "memory.limit_in_bytes";
    for (std::filesystem::path group = line.substr(line.rfind(':') + 1);;
         group = group.parent_path()) {
      const auto own = read_first<std::uint64_t>(mount / group.relative_path() / file);
      limit = std::min(limit, own.value_or(limit));
      if (!group.has_relative_path()) break;
    }
  }
  return limit;
}

std::uint64_t available_memory() {
  std::uint64_t bytes = hwloc_get_root_obj(topology())->total_memory;
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (word == "MemAvailable:" && meminfo >> bytes) bytes *= 1024;
  }
  return std::min(bytes, cgroup_limit());
}

std::uint64_t last_cache_of(int cpu) {
  std::uint64_t bytes = 0;
  for (const hwloc_obj* part = hwloc_get_pu_obj_by_os_index(topology(), static_cast<unsigned>(cpu));
       part != nullptr; part = part->parent) {
    if (hwloc_obj_type_is_dcache(part->type) != 0) bytes = part->attr->cache.size;
  }
  return bytes;
}

std::string info_of(hwloc_obj_t part, const char* name) {
  const char* text = part != nullptr ? hwloc_obj_get_info_by_name(part, name) : nullptr;
  return std::string(trim(text != nullptr ? text : "unknown"));
}

/// What follows `before` in a file's first line that has it, up to `after` or the line's end.
std::string text_between(const char* file, std::string_view before, char after) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    const std::size_t found = line.find(before);
    if (found == std::string::npos) continue;
    line.erase(0, found + before.size());
    return line.substr(0, line.find(after));
  }
  return "unknown";
}

}  // namespace

Place this_place() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  Place place;
  place.host = name.data();
  place.machine = read_first<std::string>("/proc/sys/kernel/random/boot_id").value_or(place.host);
  place.memory = available_memory();
  for_each_cpu([&](int core, int cpu) {
    place.cpus.push_back(cpu);
    if (place.cores.empty() || place.cores.back() != core) place.cores.push_back(core);
  });
  if (!place.cpus.empty()) place.last_cache = last_cache_of(place.cpus.front());
  return place;
}

Fields host_facts() {
  hwloc_obj_t root = hwloc_get_root_obj(topology());
  const std::vector<int> cpus = usable_cores();
  const std::string governor = fmt::format("/sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor",
                                           cpus.empty() ? 0 : cpus.front());
  return {{facts::run::processor.name,
           info_of(hwloc_get_obj_by_type(topology(), HWLOC_OBJ_PACKAGE, 0), "CPUModel")},
          {facts::run::kernel_release.name,
           fmt::format("{} {} {}", info_of(root, "OSName"), info_of(root, "OSRelease"),
                       info_of(root, "Architecture"))},
          {facts::run::system.name, text_between("/etc/os-release", "PRETTY_NAME=\"", '"')},
          {facts::run::governor.name, read_first<std::string>(governor).value_or("unknown")},
          {facts::run::huge_page_policy.name,
           text_between("/sys/kernel/mm/transparent_hugepage/enabled", "[", ']')}};
}

double host_load() { return read_first<double>("/proc/loadavg").value_or(0); }

std::vector<int> numa_nodes_of(std::span<const std::byte> memory) {
  std::vector<int> nodes;
  const Bitmap found = new_bitmap();
  // The two ends stand for the whole, since asking costs time for each page.
  const std::size_t end = std::min<std::size_t>(memory.size(), 16'384);
  for (const auto part : {memory.first(end), memory.last(end)}) {
    if (hwloc_get_area_memlocation(topology(), part.data(), part.size(), found.get(),
                                   HWLOC_MEMBIND_BYNODESET) != 0 ||
        part.empty())
      continue;
    for (int node = -1; (node = hwloc_bitmap_next(found.get(), node)) >= 0;) nodes.push_back(node);
  }
  return nodes;
}

std::vector<int> usable_cores() {
  std::vector<int> cpus;
  int last_core = -1;
  for_each_cpu([&](int core, int cpu) {
    if (std::exchange(last_core, core) != core) cpus.push_back(cpu);
  });
  return cpus;
}

void bind_to_cpu(int cpu) {
  if (hwloc_get_pu_obj_by_os_index(topology(), static_cast<unsigned>(cpu)) == nullptr ||
      !bind_to({cpu})) {
    throw UsageError(fmt::format(
        "--cpus: cannot bind to processor {}; `wirelap info` lists the usable ones", cpu));
  }
}

TemporaryBinding::TemporaryBinding(CoreChoice core) {
  const std::vector<int> cores = usable_cores();
  if (cores.size() < 2) return;
  for_each_cpu([&](int /*core*/, int cpu) { before_.push_back(cpu); });
  bind_to({core == CoreChoice::first ? cores.front() : cores.back()});
}

TemporaryBinding::~TemporaryBinding() {
  if (!before_.empty()) bind_to(before_);
}

void raise_soft_limit(int resource, std::uint64_t wanted) {
  rlimit limit{};
  if (::getrlimit(resource, &limit) != 0) return;
  limit.rlim_cur = std::clamp<rlim_t>(wanted, limit.rlim_cur, limit.rlim_max);
  ::setrlimit(resource, &limit);
}

void allow_connections(std::size_t count) {
  constexpr std::size_t for_other_uses = 1024;
  raise_soft_limit(RLIMIT_NOFILE, count + for_other_uses);
}

bool is_ignored(int signal) {
  struct sigaction action{};
  ::sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

TemporaryVariable::TemporaryVariable(const char* name, const std::string& value)
    : set_(environment(name) ? nullptr : name) {
  if (set_ != nullptr) ::setenv(name, value.c_str(), 1);
}

TemporaryVariable::~TemporaryVariable() {
  if (set_ != nullptr) ::unsetenv(set_);
}

std::optional<int> environment_number(const char* name) {
  return leading_number<int>(environment(name).value_or(""));
}

}  // namespace wirelap
