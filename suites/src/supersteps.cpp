#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <wirelap/suites/workloads/supersteps.hpp>

#include "results/sections.hpp"
#include "tests.hpp"

namespace wirelap {
namespace {

constexpr std::uint64_t default_max_h = 256;

std::vector<Group> plan_bsp(const PlanRequest& request) {
  const std::uint64_t max_h =
      request.options.get("max-h", std::to_string(default_max_h),
                          [](auto text) { return parse_count(text, 0, 100'000); });
  const bool with_self = request.options.has("include-self");
  std::vector<Group> groups;
  for (const OperationEntry* entry : request.operations) {
    const auto add = [&](Fields params) {
      if (with_self) params["include-self"] = true;
      const Case model{.key = {.op = entry->name, .params = params},
                       .memory = 256e3 + 128 * static_cast<double>(max_h),
                       .skip = with_self ? "" : without_two_ranks(request.placement.ranks())};
      groups.push_back(request.group(model));
    };
    for (const char* series : {"empty", "full"}) add({{"series", series}});
    // In an order that scatters h, so that a drift of the machine's speed is not read as slope.
    const auto bits = std::bit_width(max_h);
    for (const char* series : {"size", "count"}) {
      for (std::uint64_t turn = 0; turn < std::uint64_t{1} << bits; ++turn) {
        std::uint64_t h = 0;
        for (unsigned bit = 0; bit < bits; ++bit) h = h << 1 | (turn >> bit & 1);
        if (h <= max_h) add({{"series", series}, {"h", h}});
      }
    }
  }
  return groups;
}

double h_of(const Row& row) {
  return row.key.params.contains("h") ? row.key.params.at("h").number() : -1;
}

/// The least-squares line T(h) = g h + l through the medians of one series.
Row fit_of(std::span<const Row* const> points) {
  Row fit = *points.front();
  fit.key.params.erase("h");
  fit.key.params["series"] = text_of(fit.key.params, "series") + "-fit";
  if (points.size() != default_max_h + 1) fit.key.params["max-h"] = points.size() - 1;
  fit.resolved = {{"points", points.size()}};
  fit.metrics = {};
  fit.samples = {};
  fit.per_rank = {};
  std::erase_if(fit.warnings,
                [](const std::string& text) { return text.starts_with(missed_precision); });
  for (const Row* point : points) {
    if (point->status == Status::ok) continue;
    fit.status = point->status;
    fit.reason = point->reason;
    fit.verified = point->verified;
    return fit;
  }
  const auto mean_of = [&](auto value) {
    double sum = 0;
    for (const Row* point : points) sum += value(h_of(*point), point->value("time").value_or(0));
    return sum / static_cast<double>(points.size());
  };
  const double h = mean_of([](double x, double) { return x; });
  const double t = mean_of([](double, double y) { return y; });
  const double hh = mean_of([&](double x, double) { return (x - h) * (x - h); });
  const double ht = mean_of([&](double x, double y) { return (x - h) * (y - t); });
  const double tt = mean_of([&](double, double y) { return (y - t) * (y - t); });
  const auto finite = [](double value) {
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
  };
  fit.metrics["g"] = {"s", Better::lower, finite(ht / hh)};
  fit.metrics["l"] = {"s", Better::lower, finite(t - ht / hh * h)};
  fit.metrics["r2"] = {"1", Better::neither, finite(ht * ht / hh / tt)};
  fit.verified = points.back()->verified;
  return fit;
}

/// Puts the rows in order of h, and adds the fits.
void conclude_bsp(std::vector<Row>& rows) {
  std::ranges::stable_sort(rows, {}, [](const Row& row) {
    return std::pair(h_of(row) < 0                                 ? 0
                     : text_of(row.key.params, "series") == "size" ? 1
                                                                   : 2,
                     h_of(row));
  });
  std::vector<const Row*> points;
  for (const Row& row : rows) {
    if (h_of(row) >= 0) points.push_back(&row);
  }
  const auto series_name = [](const Row* row) {
    CaseKey key = row->key;
    key.params.erase("h");
    return key.text();
  };
  std::vector<Row> fits;
  for (const auto& series : grouped(points, series_name)) fits.push_back(fit_of(series));
  std::ranges::move(fits, std::back_inserter(rows));
}

}  // namespace

detail::SuperstepRig::SuperstepRig(Backend& backend, const Case& planned)
    : backend_(backend),
      key_(planned.key),
      call_(key_.op == "put"   ? Call::put
            : key_.op == "get" ? Call::get
                               : Call::send),
      rank_(backend.job().rank()),
      word_by_word_(text_of(key_.params, "series") == "count") {
  const int first = key_.params.contains("include-self") ? 0 : 1;
  const auto destinations = static_cast<std::size_t>(key_.ranks - first);
  const std::size_t h = text_of(key_.params, "series") == "full"
                            ? destinations
                            : parse_count(text_of(key_.params, "h", "0"), 0);
  out_.resize(h * sizeof(double));
  in_.resize(out_.size());
  const detail::Parts parts{{out_.data(), out_.size()}, key_.ranks - first, sizeof(double)};
  for (int part = 0; part < parts.count && parts[part].size > 0; ++part) {
    // The other ranks come first, so that a small h still crosses the fabric.
    shares_.push_back({(part + 1) % key_.ranks, parts.start(part), parts[part].size});
  }
  traits_.passes = h > 0 ? 1 : 0;
}

void detail::SuperstepRig::register_areas(bsp::Superstep& process) {
  process.push_reg(call_ == Call::get ? out_ : in_);
  process.set_tagsize(sizeof(std::uint32_t));
}

void detail::SuperstepRig::issue(bsp::Superstep& process) {
  for (const Share& share : shares_) {
    const int peer = (rank_ + share.shift) % key_.ranks;
    const std::size_t bytes = word_by_word_ ? sizeof(double) : share.bytes;
    for (std::size_t at = share.offset; at < share.offset + share.bytes; at += bytes) {
      if (call_ == Call::put) {
        process.put(peer, {&out_[at], bytes}, in_.data(), at);
      } else if (call_ == Call::get) {
        process.get(peer, out_.data(), at, {&in_[at], bytes});
      } else {
        const auto tag = static_cast<std::uint32_t>(at);
        process.send(peer, std::as_bytes(std::span(&tag, 1)), {&out_[at], bytes});
      }
    }
  }
}

void detail::SuperstepRig::collect(bsp::Superstep& process) {
  std::uint32_t at = 0;
  while (process.get_tag(std::as_writable_bytes(std::span(&at, 1)))) {
    process.move(std::span(in_).subspan(std::min<std::size_t>(at, in_.size())));
  }
}

void detail::SuperstepRig::expect(Expectation& expected) {
  for (const Share& share : shares_) {
    const int from =
        (rank_ + (call_ == Call::get ? share.shift : key_.ranks - share.shift)) % key_.ranks;
    expected.copy({&in_[share.offset], share.bytes}, from, share.offset);
  }
}

void detail::SuperstepRig::fill(std::uint64_t pass, bool /*to_check*/) {
  payload_ = {.pass = pass, .ranks = key_.ranks};
  payload_.write({out_.data(), out_.size()}, rank_);
  payload_.spoil([&](Expectation& expected) { expect(expected); });
}

std::optional<std::string> detail::SuperstepRig::check() {
  return payload_.fault([&](Expectation& expected) { expect(expected); });
}

void detail::SuperstepRig::report(const Lanes& /*slowest*/, const Lanes& mean, Row& row) const {
  row.metrics["rank_mean_time"] = time_metric(mean[0]);
}

Test bsp_test() {
  const auto is_fit = [](const Row& row) {
    return text_of(row.key.params, "series").ends_with("-fit");
  };
  const auto is_shown = [=](const Row& row) {
    const double h = h_of(row);
    return h < 0 ? !is_fit(row) : h == 1 || (h > 0 && std::fmod(std::log2(h), 2) == 0 && h != 4);
  };
  std::vector<Column> fit_columns;
  for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
    fit_columns.push_back({mode == Mode::blocking ? "b g" : "nb g", "g", mode});
    fit_columns.push_back({"l", "l", mode});
    fit_columns.push_back({"r2", "r2", mode});
  }
  const auto in_series = [](const char* name) {
    return [name](const Row& row) { return text_of(row.key.params, "series").starts_with(name); };
  };
  const auto line = [](const Row& row) {
    const std::string h = text_of(row.key.params, "h");
    return text_of(row.key.params, "series") + (h.empty() ? "" : " h=" + h);
  };
  return {
      .name = "bsp",
      .summary = "Bulk-synchronous supersteps, and BSP's g and l",
      .time = std::chrono::milliseconds(3),
      .options = with_sampling({{"max-h", "N", "The largest h-relation, in doubles (default 256)"},
                                {"include-self", "", "Count a rank among its own destinations"}}),
      .operations = {{"put", "A buffered write to a registered area", "", true},
                     {"get", "A read of a registered area", "", true},
                     {"send", "A message to a rank's queue", "", true}},
      .plan = plan_bsp,
      .conclude = conclude_bsp,
      .view = {
          .panels = {{"time per superstep in us", side_by_side("time"), is_shown},
                     {"T(h) = g h + l, in us", fit_columns, is_fit}},
          .charts = {{Chart::fits, "one message for each destination", "time", in_series("size")},
                     {Chart::fits, "a message for each double", "time", in_series("count")}},
          .axis = "series",
          .line = line,
          .line_params = {"series", "h", "max-h"}}};
}

}  // namespace wirelap
