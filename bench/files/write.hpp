#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <span>
#include <string>
#include <wirelap/results/results.hpp>

namespace wirelap {

std::string write_json(const Results& results);
std::string write_csv(std::span<const Results> runs);
std::string write_prometheus(std::span<const Results> runs, const std::filesystem::path& file);

// The cells that several kinds of CSV file have.

inline constexpr const char* csv_headings_of_key = "test,op,backend,mode,bytes,ranks,params";
std::string csv_cells(const CaseKey& key);
/// Two cells, for the two ends.
std::string csv_cells(const std::optional<Interval>& interval);
template <class T>
std::string csv_cell(const std::optional<T>& value) {
  return value ? fmt::format("{}", *value) : "";
}

}  // namespace wirelap
