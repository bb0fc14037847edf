// The shapes of a step, each written as a blocking program would and as a nonblocking one.

#include <cmath>

#include "test.hpp"

namespace wirelap::detail::step_test {
namespace {

using Kind = Action::Kind;
using How = Action::How;
using Direction = std::vector<int>;  ///< -1, 0 or 1 for each dimension.

/// A wavefront crosses the grid in so many blocks, which lets the ranks behind it start early.
constexpr std::uint32_t blocks_in_sweep = 4;

/// The ranks, laid out as near to a cube as their count allows.
class Grid {
 public:
  Grid(int rank, int ranks, std::size_t dimensions) : rank_(rank), ranks_(ranks) {
    const Torus torus(rank, ranks, dimensions);
    extents.assign(torus.extents().begin(), torus.extents().end());
  }

  /// The neighbour across the grid's ends, if need be. Where that is the rank itself, the next or
  /// the previous rank stands in, as it would be another rank's in a larger job.
  [[nodiscard]] int periodic(const Direction& direction, int sign) const {
    const int found = walk(direction, sign, true);
    const int way = *std::ranges::find_if(direction, [](int step) { return step != 0; });
    return found != rank_ ? found : (rank_ + sign * way + ranks_) % ranks_;
  }
  /// The neighbour along `dimension`, or -1 at the grid's end.
  [[nodiscard]] int beside(std::size_t dimension, int sign) const {
    Direction direction(extents.size());
    direction[dimension] = 1;
    return walk(direction, sign, false);
  }

  std::vector<int> extents;

 private:
  [[nodiscard]] int walk(const Direction& direction, int sign, bool wraps) const {
    int found = rank_;
    int stride = ranks_;
    for (std::size_t dimension = 0; dimension < extents.size(); ++dimension) {
      const int extent = extents[dimension];
      stride /= extent;
      const int place = rank_ / stride % extent;
      const int next = place + sign * direction[dimension];
      if (!wraps && (next < 0 || next == extent)) return -1;
      found += ((next + extent) % extent - place) * stride;
    }
    return found;
  }

  int rank_;
  int ranks_;
};

class StepWriter {
 public:
  StepWriter(const CaseKey& key, int rank)
      : key_(key),
        rank_(rank),
        bytes_(static_cast<std::uint32_t>(key.bytes.value_or(0))),
        blocks_(key.mode == Mode::blocking),
        grid_(rank, key.ranks, axes::dims.of(key)) {}

  Schedule write() {
    switch (axes::shape.of(key_)) {
      case axes::StepShape::halo:
        halo(1);
        break;
      case axes::StepShape::halo_corners:
        halo(grid_.extents.size());
        break;
      case axes::StepShape::sweep:
        sweeps();
        break;
      case axes::StepShape::incast:
        incast();
        break;
    }
    // The next step needs the result, so the call blocks in both modes.
    if (const auto bytes = axes::allreduce.find(key_))
      add({.kind = Kind::allreduce,
           .account = waiting,
           .bytes = static_cast<std::uint32_t>(*bytes)});
    return {.actions = std::move(actions_), .teams = {{rank_, key_.ranks}}};
  }

 private:
  struct Piece {
    Direction direction;
    std::uint32_t bytes;
  };

  /// The parts of the halo that lie off the centre in at most `most_off` dimensions. A face is a
  /// cube of doubles with one dimension less than the grid, and an edge has one less again.
  [[nodiscard]] std::vector<Piece> pieces(std::size_t most_off) const {
    const std::size_t dimensions = grid_.extents.size();
    std::vector<Piece> all;
    for (int code = 0; code < std::pow(3, dimensions); ++code) {
      Direction direction;
      for (int rest = code; direction.size() < dimensions; rest /= 3)
        direction.push_back(rest % 3 - 1);
      const std::size_t off =
          dimensions - static_cast<std::size_t>(std::ranges::count(direction, 0));
      if (off == 0 || off > most_off) continue;
      std::uint32_t bytes = bytes_;
      if (off > 1) {
        const double share =
            static_cast<double>(dimensions - off) / static_cast<double>(dimensions - 1);
        bytes = std::min(bytes,
                         8 * static_cast<std::uint32_t>(std::lround(std::pow(bytes / 8.0, share))));
      }
      all.push_back({direction, bytes});
    }
    return all;
  }

  void halo(std::size_t most_off) {
    const std::vector<Piece> all = pieces(most_off);
    const auto message = [&](Kind kind, How how, std::uint32_t tag) {
      const int peer = grid_.periodic(all[tag].direction, kind == Kind::send ? 1 : -1);
      transfer(kind, how, peer, tag, all[tag].bytes);
    };
    for (std::uint32_t tag = 0; tag < all.size(); ++tag) {
      message(Kind::receive, How::posted, tag);
      if (!blocks_) continue;
      message(Kind::send, How::blocking, tag);  // Together, these three are an MPI_Sendrecv.
      wait_for_all();
    }
    for (std::uint32_t tag = 0; tag < all.size() && !blocks_; ++tag)
      message(Kind::send, How::posted, tag);
    work(1);
    wait_for_all();
  }

  /// A wavefront from each corner in turn. A nonblocking program receives a block's faces, and
  /// sends those of the block before, while it works on another.
  void sweeps() {
    const auto cut = static_cast<std::size_t>(
        std::ranges::count_if(grid_.extents, [](int extent) { return extent > 1; }));
    const std::uint32_t corners = 1U << cut;
    for (std::uint32_t corner = 0; corner < corners; ++corner) {
      const auto faces = [&](Kind kind) {
        for (std::size_t dimension = 0; dimension < cut; ++dimension) {
          const int downstream = (corner >> dimension & 1U) == 0 ? 1 : -1;
          const int peer = grid_.beside(dimension, kind == Kind::send ? downstream : -downstream);
          if (peer >= 0) transfer(kind, usual(), peer, corner, bytes_);
        }
      };
      if (!blocks_) faces(Kind::receive);
      for (std::uint32_t block = 0; block < blocks_in_sweep; ++block) {
        wait_for(receives_);
        if (blocks_ || block + 1 < blocks_in_sweep) faces(Kind::receive);
        work(corners * blocks_in_sweep);
        faces(Kind::send);
      }
    }
    wait_for_all();
  }

  /// Without the barrier, the senders would run ahead by any number of steps.
  void incast() {
    if (rank_ != 0) transfer(Kind::send, usual(), 0, 0, bytes_);
    for (int peer = 1; rank_ == 0 && peer < key_.ranks; ++peer)
      transfer(Kind::receive, usual(), peer, 0, bytes_);
    work(1);
    wait_for_all();
    add({.kind = Kind::barrier, .account = waiting});
  }

  [[nodiscard]] How usual() const { return blocks_ ? How::blocking : How::posted; }

  void add(const Action& action) { actions_.push_back(action); }

  void transfer(Kind kind, How how, int peer, std::uint32_t tag, std::uint32_t bytes) {
    add({.kind = kind,
         .how = how,
         .account = posting,
         .peer = peer,
         .tag = tag,
         .bytes = bytes,
         .request = requests_});
    if (how == How::posted) (kind == Kind::send ? sends_ : receives_).push_back(requests_++);
  }

  void wait_for(std::vector<std::uint32_t>& requests) {
    for (const std::uint32_t request : std::exchange(requests, {}))
      add({.kind = Kind::wait, .account = waiting, .request = request});
  }
  void wait_for_all() {
    wait_for(receives_);
    wait_for(sends_);
  }

  /// One of so many equal `parts` of the step's work. The polls cut it into equal stretches.
  void work(std::uint32_t parts) {
    const auto polls = static_cast<std::uint32_t>(blocks_ ? 0 : axes::polls.of(key_));
    const std::uint32_t units = units_of_work / parts;
    const std::uint32_t last = units / (polls + 1);
    if (polls > 0)
      add({.kind = Kind::poll,
           .how = How::posted,
           .account = polling,
           .work = units - last,
           .bytes = polls});
    add({.account = waiting, .work = last});
  }

  const CaseKey& key_;
  int rank_;
  std::uint32_t bytes_;
  bool blocks_;
  Grid grid_;
  std::deque<Action> actions_;
  std::uint32_t requests_ = 0;
  std::vector<std::uint32_t> receives_, sends_;  ///< The requests that have no wait yet.
};

}  // namespace

Schedule schedule_of(const CaseKey& key, int rank) { return StepWriter(key, rank).write(); }

}  // namespace wirelap::detail::step_test
