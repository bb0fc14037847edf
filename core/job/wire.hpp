#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>
#include <wirelap/error.hpp>

// Serialises values for the control plane. Ranks run one build, so byte order and layout agree.
namespace wirelap::wire {

/// Specialise this for a struct that holds text or lists, as a tuple of the members to send.
template <class T>
inline constexpr std::tuple<> members{};

template <class T>
concept Record = std::tuple_size_v<decltype(members<T>)> > 0;

// Declared first, since lists and records may hold each other.
template <Record T>
void write(std::string& bytes, const T& record);
template <Record T>
void read(std::string_view& bytes, T& record);

template <class T>
  requires std::is_trivially_copyable_v<T>
void write(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

inline void write(std::string& bytes, const std::string& text) {
  write(bytes, static_cast<std::uint64_t>(text.size()));
  bytes += text;
}

template <class T>
void write(std::string& bytes, const std::vector<T>& items) {
  write(bytes, static_cast<std::uint64_t>(items.size()));
  for (const T& item : items) write(bytes, item);
}

template <Record T>
void write(std::string& bytes, const T& record) {
  std::apply([&](auto... member) { (write(bytes, record.*member), ...); }, members<T>);
}

inline std::string_view take(std::string_view& bytes, std::uint64_t count) {
  if (count > bytes.size()) {
    throw Error("a control message is garbled; run the same build of wirelap on every rank");
  }
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

template <class T>
  requires std::is_trivially_copyable_v<T>
void read(std::string_view& bytes, T& value) {
  take(bytes, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
}

inline void read(std::string_view& bytes, std::string& text) {
  std::uint64_t size = 0;
  read(bytes, size);
  text = take(bytes, size);
}

template <class T>
void read(std::string_view& bytes, std::vector<T>& items) {
  std::uint64_t count = 0;
  read(bytes, count);
  items.clear();
  while (items.size() < count) read(bytes, items.emplace_back());
}

template <Record T>
void read(std::string_view& bytes, T& record) {
  std::apply([&](auto... member) { (read(bytes, record.*member), ...); }, members<T>);
}

template <class... T>
std::string pack(const T&... values) {
  std::string bytes;
  (write(bytes, values), ...);
  return bytes;
}

template <class... T>
void unpack(std::string_view bytes, T&... values) {
  (read(bytes, values), ...);
}

}  // namespace wirelap::wire
