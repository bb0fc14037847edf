#pragma once

// OSU's programs, and what one run of one of them is to do, in wirelap's terms.

#include <map>
#include <string>
#include <wirelap/plan/registry.hpp>
#include <wirelap/suites/axes.hpp>

namespace wirelap::cli::osu_front_end {

/// The release of OSU whose defaults and titles wirelap follows.
inline constexpr const char* release = "7.5";

enum class Kind : unsigned char {
  latency,
  pairs_latency,
  rma_latency,
  bandwidth,
  message_rate,
  collective,
  overlap,
  hello,
  init
};

struct Program {
  Kind kind{};
  std::string op{};
  std::string title{};  ///< The title's words between "OSU " and " Test".
  bool both_ways = false;
  bool persistent = false;
  std::string name{};    ///< The program's name without "osu_".
  OperationInfo info{};  ///< Describes `op`.

  [[nodiscard]] bool measures() const { return !op.empty(); }
  [[nodiscard]] bool floods() const {
    return kind == Kind::bandwidth || kind == Kind::message_rate;
  }
  [[nodiscard]] bool is_collective() const {
    return kind == Kind::collective || kind == Kind::overlap;
  }
  [[nodiscard]] bool is_one_sided() const { return measures() && info.shape == Shape::one_sided; }
  [[nodiscard]] bool has_many_pairs() const {
    return kind == Kind::message_rate || kind == Kind::pairs_latency;
  }
  [[nodiscard]] bool takes_two_ranks() const { return !is_collective() && !has_many_pairs(); }
  /// The largest size of a run without `-m`.
  [[nodiscard]] std::uint64_t largest_size() const { return is_collective() ? 1 << 20 : 4 << 20; }
  /// Whether a rank's block is the size divided by the ranks.
  [[nodiscard]] bool divides_size() const { return op == "reduce-scatter"; }
};

/// All of OSU's programs, by their names without "osu_".
std::map<std::string, Program> programs(const Registry& registry);

enum class Sync : unsigned char { flush, lock, fence, pscw, flush_local, lock_all };

// What the head of OSU's output calls each `Sync`, `RmaMemory` and type.
inline constexpr std::array sync_calls{"MPI_Win_flush",       "MPI_Win_lock/unlock",
                                       "MPI_Win_fence",       "MPI_Win_post/start/complete/wait",
                                       "MPI_Win_flush_local", "MPI_Win_lock_all/unlock_all"};
inline constexpr std::array window_calls{"MPI_Win_allocate", "MPI_Win_create",
                                         "MPI_Win_create_dynamic"};
inline constexpr std::array<std::pair<ElementType, std::string_view>, 3> datatypes{
    {{ElementType::int8, "MPI_CHAR"},
     {ElementType::int32, "MPI_INT"},
     {ElementType::float32, "MPI_FLOAT"}}};

/// The options of a run that decide which case a line of its table is.
struct Method {
  /// Starts with the program's defaults. Only MPI has a choice of windows.
  explicit Method(Program of, bool on_mpi = true);

  /// The case of the line for `size`. It has no back end.
  [[nodiscard]] CaseKey case_of(std::uint64_t size, int ranks) const;

  Program program;
  bool is_on_mpi;
  ElementType type;
  Sync sync = Sync::flush;
  RmaMemory memory = RmaMemory::allocate;
  std::uint64_t window = 64;
  bool one_buffer;
  std::uint64_t polls = 0;
  axes::Root root{};
  bool in_place = false;
  MemoryKinds buffers{};
};

}  // namespace wirelap::cli::osu_front_end
