#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>
#include <wirelap/results/fields.hpp>

namespace wirelap {

/// Where the calling thread runs.
Place this_place();

/// The host's properties that affect timings: its processor, kernel, operating system, frequency
/// governor and policy for huge pages.
Fields host_facts();
/// How many threads were running or waiting to, on average over the last minute.
double host_load();
/// The NUMA nodes that hold the two ends of `memory`, if the system says. A node may appear twice.
std::vector<int> numa_nodes_of(std::span<const std::byte> memory);

/// One logical processor of each core that this process may use.
std::vector<int> usable_cores();

/// Binds the calling thread, and the threads that it starts later. Throws `UsageError`.
void bind_to_cpu(int cpu);

enum class CoreChoice : unsigned char { first, last };

/// Binds the calling thread to the first or last of its usable cores, until it is destroyed.
class TemporaryBinding {
 public:
  explicit TemporaryBinding(CoreChoice core);
  TemporaryBinding(const TemporaryBinding&) = delete;
  TemporaryBinding& operator=(const TemporaryBinding&) = delete;
  ~TemporaryBinding();

 private:
  std::vector<int> before_;  ///< The binding to restore. Empty if the thread had only one core.
};

/// Raises the soft limit of a resource such as RLIMIT_NOFILE to `wanted`, or to the hard limit if
/// that is lower.
void raise_soft_limit(int resource, std::uint64_t wanted);
/// Raises the soft limit on open files to make room for `count` sockets.
void allow_connections(std::size_t count);

/// The first word or number in a file, such as one of the kernel's.
template <class T>
std::optional<T> read_first(const std::filesystem::path& file) {
  T value{};
  std::ifstream stream(file);
  return stream >> value ? std::optional(value) : std::nullopt;
}

bool is_ignored(int signal);

std::optional<std::string> environment(const char* name);
std::optional<int> environment_number(const char* name);

/// Sets an environment variable while it lives, unless the user has set it. So only the library
/// that is called meanwhile sees it.
class TemporaryVariable {
 public:
  TemporaryVariable(const char* name, const std::string& value);
  TemporaryVariable(const TemporaryVariable&) = delete;
  TemporaryVariable& operator=(const TemporaryVariable&) = delete;
  ~TemporaryVariable();

 private:
  const char* set_;  ///< Null if the user's value stands.
};

}  // namespace wirelap
