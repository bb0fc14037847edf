#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <wirelap/coro/network.hpp>
#include <wirelap/error.hpp>

namespace wirelap {

/// What a run remembers of a back end's memory, even after it closes and reopens the back end.
struct MemoryHistory {
  // The most bytes that each workspace has had. A new workspace is made no smaller.
  std::size_t local = 0;
  std::size_t exposed = 0;
  /// Counts all allocations. While it stays the same, no memory is new.
  std::size_t allocations = 0;
};

/// An open transport, with its type erased. All ranks open and close it together.
class Backend {
 public:
  explicit Backend(Job& job) : job_(job) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] Job& job() const { return job_; }
  [[nodiscard]] virtual const Limits& limits() const = 0;
  [[nodiscard]] virtual Fields describe() const = 0;

  /// At least `bytes` of memory that the cases of this back end share, one batch at a time.
  /// It is kept between cases, since faulting pages in costs more than most cases do.
  std::shared_ptr<Memory> workspace(std::size_t bytes, MemoryKind kind = MemoryKind::host);
  /// Like `workspace`, for memory that other ranks access. Collective.
  std::shared_ptr<Region> exposed_workspace(std::size_t bytes, MemoryKind kind = MemoryKind::host);
  /// Writes to all of each workspace that is new, so that a case need not fill its buffers before
  /// it is timed. Pages that were never written all map to one, which would flatter the caches.
  void write_new_workspaces();
  /// Releases both workspaces. Collective.
  void drop_workspaces();
  MemoryHistory history;
  /// How far the cases that rotate through the workspaces have come since those were new.
  std::uint64_t rotation = 0;

  /// Host memory for one case alone.
  std::unique_ptr<Memory> allocate(std::size_t bytes) {
    return allocate_in(MemoryKind::host, bytes);
  }
  /// Memory for one case alone, of any kind in the back end's `Needs`. Ranks may ask for different
  /// kinds.
  virtual std::unique_ptr<Memory> allocate_in(MemoryKind kind, std::size_t bytes) = 0;
  /// Like `allocate_in`, for memory that other ranks access. Collective.
  virtual std::unique_ptr<Region> expose_in(MemoryKind kind, std::size_t bytes) = 0;
  /// If this is false, the back end is only ever opened for host memory.
  [[nodiscard]] virtual bool takes_device_memory() const = 0;

  /// Notes the NUMA node of a case's own memory for the results' context. Write the buffer first.
  void note_numa_nodes(Buffer buffer);
  /// The NUMA nodes noted so far, and those of the workspaces.
  const std::set<int>& numa_nodes();

 private:
  Job& job_;
  std::shared_ptr<Memory> workspace_;
  std::shared_ptr<Region> exposed_;
  bool workspace_is_new_ = false;
  bool exposed_is_new_ = false;
  std::set<int> numa_nodes_;
};

template <Transport T>
class BackendOf final : public Backend {
 public:
  template <class... Arguments>
  explicit BackendOf(Job& job, Arguments&&... arguments)
      : Backend(job),
        transport_(job, std::forward<Arguments>(arguments)...),
        net_(transport_, job) {
    job.attach(this, [this] { transport_.progress(); });
  }
  BackendOf(const BackendOf&) = delete;
  BackendOf& operator=(const BackendOf&) = delete;
  ~BackendOf() override {
    drop_workspaces();
    job().detach(this);
  }

  [[nodiscard]] Network<T>& net() { return net_; }
  /// `net().split(colour, key)`, which is collective. The team is kept for the cases that follow,
  /// and as long as all ranks give the same `name` again, they get it back. A back end that makes
  /// teams of its own keeps many, and any other only the last, since it has tags for few.
  std::shared_ptr<Network<T>> team(const std::string& name, int colour, int key = 0) {
    constexpr std::size_t most_kept = detail::SplitsNatively<T> ? 256 : 1;
    if (!teams_.contains(name)) {
      // A split may block in one library, so the other libraries first finish what their peers wait
      // for.
      job().barrier();
      if (teams_.size() == most_kept) teams_.clear();
      teams_[name] = net_.split_shared(colour, key);
    }
    return teams_.at(name);
  }
  [[nodiscard]] const Limits& limits() const override { return transport_.limits(); }
  [[nodiscard]] Fields describe() const override { return transport_.describe(); }

  std::unique_ptr<Memory> allocate_in(MemoryKind kind, std::size_t bytes) override {
    ++history.allocations;
    return detail::allocate_with(transport_, bytes, kind);
  }
  std::unique_ptr<Region> expose_in([[maybe_unused]] MemoryKind kind,
                                    [[maybe_unused]] std::size_t bytes) override {
    ++history.allocations;
    if constexpr (!RmaTransport<T>) {
      throw Error("this back end cannot expose memory to other ranks");
    } else if constexpr (detail::TakesDeviceMemory<T>) {
      return transport_.expose(bytes, kind);
    } else {
      return transport_.expose(bytes);
    }
  }
  [[nodiscard]] bool takes_device_memory() const override { return detail::TakesDeviceMemory<T>; }

 private:
  T transport_;
  Network<T> net_;
  std::map<std::string, std::shared_ptr<Network<T>>> teams_;
};

}  // namespace wirelap
