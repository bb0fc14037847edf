#pragma once

#include <utility>
// Boost 1.74's awaitable.hpp needs <utility> first.
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>

namespace wirelap {

/// Sends and receives frames over a TCP socket, without ever blocking. A frame is a 32-bit
/// little-endian length and that many bytes. The largest length, with no bytes, is a *note*, which
/// says that the sender is making progress.
class TcpLink {
 public:
  using Socket = boost::asio::ip::tcp::socket;

  static constexpr std::uint32_t longest_greeting = 4096;
  static constexpr std::uint32_t longest_frame = 64U << 20;

  TcpLink(Socket socket, std::uint32_t limit) : socket_(std::move(socket)), limit_(limit) {
    // NOLINTBEGIN(bugprone-unused-return-value): the outcome is in `error_`.
    socket_.non_blocking(true, error_);
    if (!error_) socket_.set_option(boost::asio::ip::tcp::no_delay(true), error_);
    // NOLINTEND(bugprone-unused-return-value)
  }

  void set_limit(std::uint32_t limit) { limit_ = limit; }

  void send(const std::string& bytes) { queue(static_cast<std::uint32_t>(bytes.size()), bytes); }
  void send_note() { queue(note, ""); }

  /// Writes and reads as much as the socket takes without blocking.
  void poll() {
    flush();
    boost::system::error_code error;
    std::array<char, 16384> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    // The reads are counted, so that a peer that never stops sending cannot hold the caller here.
    for (int reads = 0; reads < 64 && !error && !error_; ++reads) {
      in_.append(chunk.data(), socket_.read_some(boost::asio::buffer(chunk), error));
      cut_frames();
    }
    note_failure(error);
  }

  std::optional<std::string> take() {
    if (frames_.empty()) return std::nullopt;
    std::string frame = std::move(frames_.front());
    frames_.pop_front();
    return frame;
  }
  bool take_notes() { return std::exchange(noted_, false); }

  [[nodiscard]] bool sending() const { return !out_.empty(); }
  /// Whether the connection has failed and all of its frames have been taken.
  [[nodiscard]] bool lost() const { return error_ && frames_.empty(); }
  [[nodiscard]] bool broken() const { return static_cast<bool>(error_); }
  [[nodiscard]] std::string why() const { return error_.message(); }

 private:
  static constexpr std::uint32_t note = UINT32_MAX;
  static constexpr std::size_t prefix = 4;

  void queue(std::uint32_t length, const std::string& bytes) {
    for (std::size_t byte = 0; byte < prefix; ++byte)
      out_ += static_cast<char>(length >> (8 * byte));
    out_ += bytes;
    flush();
  }

  void flush() {
    boost::system::error_code error;
    while (!out_.empty() && !error && !error_)
      out_.erase(0, socket_.write_some(boost::asio::buffer(out_), error));
    note_failure(error);
  }

  void cut_frames() {
    while (in_.size() >= prefix) {
      std::uint32_t length = 0;
      for (std::size_t byte = prefix; byte-- > 0;)
        length = length << 8 | static_cast<unsigned char>(in_[byte]);
      if (length == note) {
        noted_ = true;
        in_.erase(0, prefix);
        continue;
      }
      if (length > limit_) return note_failure(boost::asio::error::message_size);
      if (in_.size() < prefix + length) return;
      frames_.push_back(in_.substr(prefix, length));
      in_.erase(0, prefix + length);
    }
  }

  void note_failure(const boost::system::error_code& error) {
    if (!error_ && error != boost::asio::error::would_block &&
        error != boost::asio::error::interrupted)
      error_ = error;
  }

  Socket socket_;
  std::uint32_t limit_;
  boost::system::error_code error_;
  std::string in_;
  std::string out_;
  std::deque<std::string> frames_;
  bool noted_ = false;
};

}  // namespace wirelap
