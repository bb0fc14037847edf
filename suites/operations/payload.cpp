#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <wirelap/suites/axes.hpp>
#include <wirelap/suites/payload.hpp>

#include "transport/elements.hpp"
#include "transport/staging.hpp"

namespace wirelap {
namespace {

constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
constexpr std::uint64_t widest_mask = 0xffff;

std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  return x ^ (x >> 32);
}

/// Generates the data that the ranks from `first` to `last` send, reduced to one block.
class Source {
 public:
  Source(const Payload& payload, int first, int last)
      : payload_(payload),
        first_(first),
        last_(last),
        type_(payload.type),
        origin_(scramble(payload.pass * golden + payload.slot)) {
    if (!type_) {
      seed_ = seed_of(first);
      return;
    }
    // Each number is a term for its rank plus a term for its position. The mask keeps the sum over
    // all ranks below 2^24, or below 2^6 for elements of one byte.
    const std::uint64_t room = size_of(*type_) == 1 ? 1U << 4 : 1U << 22;
    while (mask_ > 0 && mask_ * static_cast<std::uint64_t>(payload.ranks) >= room) mask_ /= 2;
    seed_ = seed_of(-1);
    for (int rank = first; rank <= last; ++rank) add(rank, 1);
  }

  void add(int rank, int times) {
    senders_ += static_cast<unsigned>(times);
    ranks_share_ += static_cast<unsigned>(times) * (1 + (seed_of(rank) & mask_));
  }

  void write(Buffer to, std::size_t offset) const {
    write_by_host(
        to, [&](std::span<std::byte> bytes, std::size_t start) { write(bytes, offset + start); });
  }

  void write(std::span<std::byte> to, std::size_t offset) const {
    if (!type_) return write_bytes(to, offset);
    with_element(*type_, [&]<class T>(T) {
      if (payload_.reduction != ReduceOp::sum) return write_extremes<T>(to, offset / sizeof(T));
      std::uint64_t state = seed_ + offset / sizeof(T) * golden;
      const auto write_through = [&]<class Whole>(Whole) {
        for (std::size_t at = 0; at + sizeof(T) <= to.size(); at += sizeof(T), state += golden) {
          const auto number =
              static_cast<T>(static_cast<Whole>(ranks_share_ + senders_ * ((state >> 40) & mask_)));
          std::memcpy(&to[at], &number, sizeof number);
        }
      };
      // Only the narrow conversion can be vectorised.
      ranks_share_ + senders_* mask_ <= INT32_MAX ? write_through(std::int32_t{})
                                                  : write_through(std::int64_t{});
    });
  }

 private:
  [[nodiscard]] std::uint64_t seed_of(int rank) const {
    return scramble(origin_ + static_cast<unsigned>(rank));
  }

  /// Writes the data of a min or max reduction. For min, each element's `winner` sends a negative
  /// number, and the ranks after it ever larger positive ones. For max, the signs are swapped.
  template <class T>
  void write_extremes(std::span<std::byte> to, std::size_t index) const {
    const int ranks = payload_.ranks;
    const int sign = payload_.reduction == ReduceOp::min ? 1 : -1;
    auto winner = static_cast<int>((payload_.turn + index) % static_cast<unsigned>(ranks));
    std::uint64_t state = seed_ + index * golden;
    for (std::size_t at = 0; at + sizeof(T) <= to.size(); at += sizeof(T), state += golden) {
      const auto noise = static_cast<int>((state >> 40) & mask_);
      const int after_winner = first_ - winner + (winner > last_ ? ranks : 0);
      const int whole = sign * (after_winner <= 0 ? -1 - noise : after_winner + noise);
      const auto number = static_cast<T>(whole);
      std::memcpy(&to[at], &number, sizeof number);
      if (++winner == ranks) winner = 0;
    }
  }

  void write_bytes(std::span<std::byte> to, std::size_t offset) const {
    std::uint64_t state = seed_ + offset / 8 * golden;
    const auto copy_word = [&](std::size_t skip, std::size_t count) {
      const std::uint64_t word = state ^ (state >> 32);
      std::memcpy(to.data(), reinterpret_cast<const char*>(&word) + skip, count);
      to = to.subspan(count);
      state += golden;
    };
    if (offset % 8 != 0 && !to.empty()) copy_word(offset % 8, std::min(to.size(), 8 - offset % 8));
    while (to.size() >= 8) copy_word(0, 8);
    if (!to.empty()) copy_word(0, to.size());
  }

  const Payload& payload_;
  int first_;
  int last_;
  std::optional<ElementType> type_;
  std::uint64_t origin_;
  std::uint64_t senders_ = 0;
  std::uint64_t seed_ = 0;
  std::uint64_t mask_ = widest_mask;
  std::uint64_t ranks_share_ = 0;
};

/// Writes the complement of the expected data to the first and last 64 bytes of `buffer`. Stale
/// data differs from the expected nearly everywhere, but a short message could match by chance.
void spoil(const Source& source, Buffer buffer, std::size_t offset) {
  const std::size_t length = std::min<std::size_t>(buffer.size, 64);
  for (const std::size_t start : {std::size_t{0}, buffer.size - length}) {
    write_by_host(buffer.slice(start, length),
                  [&](std::span<std::byte> end, std::size_t /*start*/) {
                    source.write(end, offset + start);
                    for (std::byte& byte : end) byte = ~byte;
                  });
  }
}

std::optional<std::string> compare(const Source& source, Buffer buffer, std::size_t offset) {
  std::optional<std::string> difference;
  read_by_host(buffer, [&](std::span<const std::byte> bytes, std::size_t start) {
    std::array<std::byte, 4096> wanted;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t at = 0; at < bytes.size() && !difference; at += wanted.size()) {
      const auto piece = bytes.subspan(at, std::min(wanted.size(), bytes.size() - at));
      source.write(std::span(wanted).first(piece.size()), offset + start + at);
      if (std::memcmp(piece.data(), wanted.data(), piece.size()) == 0) continue;
      const auto [found, right] = std::ranges::mismatch(piece, wanted);
      difference = fmt::format("byte {} of {} is {:#04x}, not {:#04x}",
                               start + static_cast<std::size_t>(&*found - bytes.data()),
                               buffer.size, static_cast<int>(*found), static_cast<int>(*right));
    }
    return !difference;
  });
  return difference;
}

}  // namespace

std::size_t Payload::most_additions(ElementType type) {
  // A number is at most twice the mask, plus one. An int8 has room only for a single iteration.
  constexpr std::uint64_t largest = 2 * (widest_mask + 1);
  if (size_of(type) == 1) return 0;
  if (size_of(type) == 8) return INT_MAX - 1;
  return (is_integer(type) ? INT32_MAX : 1U << 24) / largest - 1;
}

void Payload::write(Buffer to, int rank, std::size_t offset) const {
  Source(*this, rank, rank).write(to, offset);
}

void Payload::spoil(const Expect& expect) const {
  Expectation expected(*this, true);
  expect(expected);
}

std::optional<std::string> Payload::fault(const Expect& expect) const {
  Expectation expected(*this, false);
  expect(expected);
  return expected.fault_;
}

void Expectation::starts_as(Buffer buffer, int rank) {
  if (before_) payload_.write(buffer, rank);
}

void Expectation::added(Buffer buffer, int rank, int adder, int times) {
  Source source(payload_, rank, rank);
  source.add(adder, times);
  if (before_) return spoil(source, buffer, 0);
  if (const auto difference = fault_ ? std::nullopt : compare(source, buffer, 0)) {
    fault_ = fmt::format("in the numbers of rank {} after {} additions by rank {}, {}", rank, times,
                         adder, *difference);
  }
}

void Expectation::copy(Buffer buffer, int rank, std::size_t offset) {
  sum(buffer, rank, rank, offset);
}

void Expectation::untouched(Buffer buffer, std::size_t offset) {
  constexpr int nobody = -2;
  const Source source(payload_, nobody, nobody);
  if (before_) return source.write(buffer, offset);
  if (const auto difference = fault_ ? std::nullopt : compare(source, buffer, offset)) {
    fault_ =
        fmt::format("in the gap at byte {}, which should be untouched, {}", offset, *difference);
  }
}

void Expectation::sum(Buffer buffer, int first, int last, std::size_t offset) {
  const Source source(payload_, first, last);
  if (before_) return spoil(source, buffer, offset);
  if (fault_) return;
  if (const auto difference = compare(source, buffer, offset)) {
    fault_ = first == last ? fmt::format("in the data from rank {}, {}", first, *difference)
                           : fmt::format("in the {} over ranks {} to {}, {}",
                                         axes::reduction.to_stored(payload_.reduction).text(),
                                         first, last, *difference);
  }
}

}  // namespace wirelap
