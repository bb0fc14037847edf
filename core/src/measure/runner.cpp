#include "measure/runner.hpp"

#include <fmt/format.h>

#include <cmath>
#include <wirelap/job/together.hpp>

#include "job/wire.hpp"
#include "results/results.hpp"

namespace wirelap {
namespace {

std::string pack(const Metrics& metrics) {
  std::vector<std::string> entries;
  for (const auto& [name, m] : metrics) {
    entries.push_back(wire::pack(name, m.unit, m.better, m.value, m.ci, m.mean));
  }
  return wire::pack(entries);
}

Metrics unpack(const std::string& bytes) {
  std::vector<std::string> entries;
  wire::unpack(bytes, entries);
  Metrics metrics;
  for (const std::string& entry : entries) {
    std::string name;
    Metric m;
    wire::unpack(entry, name, m.unit, m.better, m.value, m.ci, m.mean);
    metrics[name] = m;
  }
  return metrics;
}

void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

void note_precision(Row& row, const Sampling& sampling) {
  const Metric* time = row.metric("time");
  if (time == nullptr) return;
  const bool precise = time->relative_error().value_or(HUGE_VAL) <= sampling.precision;
  row.resolved[precision_met] = precise;
  if (precise) return;
  row.warnings.push_back(fmt::format("{} of {:g}%; raise {} or --samples", missed_precision,
                                     100 * sampling.precision,
                                     sampling.endures ? "--duration" : "--time"));
}

}  // namespace

Runner::Runner(Job& job, const Registry& registry, std::vector<BackendChoice> choices)
    : job_(job), registry_(registry), backends_(job, std::move(choices)), sampler_(job) {}

std::vector<Row> Runner::measure(const Group& group) {
  prepare(group);
  sampler_.sample(subjects_, group.sampling);
  std::vector<Row> rows = conclude(group);
  const Test& test = *registry_.find_test(group.cases.front().key.test);
  if (test.expand && job_.rank() == 0) test.expand(rows, job_.placement());
  for (Row& row : rows) note_precision(row, group.sampling);
  return rows;
}

std::unique_ptr<Kernel> Runner::make_kernel(const Case& planned, Row& row) {
  job_.set_activity(
      "setting up " + planned.key.text() +
      (job_.size() == 2 ? fmt::format(", waiting for rank {}", 1 - job_.rank()) : ""));
  std::unique_ptr<Kernel> kernel;
  try {
    if (!planned.skip.empty()) throw Unsupported(planned.skip);
    Backend& backend = backends_.at(planned.key.backend);
    together(job_, [&] { kernel = (*registry_.find_kernel(planned))(backend, planned); });
    together(job_, [&] { kernel->allocate(); });
    return kernel;
  } catch (const Error& error) {
    if (error.code() == ExitCode::lost) throw;
    row.status =
        dynamic_cast<const Unsupported*>(&error) != nullptr ? Status::skipped : Status::failed;
    row.reason = error.what();
    return nullptr;
  }
}

void Runner::forget_cases() {
  subjects_.clear();
  row_of_subject_.clear();
  kernels_.clear();
  rows_.clear();
}

Backend& Runner::open(const std::string& name, Needs needs) {
  forget_cases();
  backends_.open({name}, needs);
  return backends_.at(name);
}

void Runner::prepare(const Group& group) {
  forget_cases();
  backends_.open_for(group);
  for (const Case& planned : group.cases) {
    Row& row = rows_.emplace_back(Row{.key = planned.key});
    if (std::unique_ptr<Kernel> kernel = make_kernel(planned, row)) {
      subjects_.push_back({.kernel = kernel.get(), .name = planned.key.text()});
      row_of_subject_.push_back(rows_.size() - 1);
      kernels_.push_back(std::move(kernel));
    }
  }
  for (const Mode mode : {Mode::nonblocking, Mode::blocking}) {
    for (std::size_t index = 0; index < subjects_.size(); ++index) {
      const Case& planned = group.cases[row_of_subject_[index]];
      if (planned.key.mode != mode) continue;
      Subject& subject = subjects_[index];
      sampler_.prepare(subject, group.sampling);
      for (const Baseline& baseline : planned.baselines) {
        const auto twin =
            std::ranges::find(row_of_subject_, baseline.index) - row_of_subject_.begin();
        if (baseline.metric != "vs_blocking" || twin == std::ssize(subjects_) || subject.failure)
          continue;
        subjects_[static_cast<std::size_t>(twin)].like = subject.kernel;
      }
    }
  }
  backends_.note_descriptions();
}

void Runner::fill_row(const Subject& subject, const Group& group, Row& row) {
  const Kernel& kernel = *subject.kernel;
  row.resolved = kernel.traits().resolved;
  row.verified = subject.verified;
  row.warnings = job_.placement().warnings;
  append(row.warnings, build_warnings());
  append(row.warnings, backends_.choice(row.key.backend).warnings);
  append(row.warnings, kernel.traits().warnings);
  if (subject.failure) {
    row.status = Status::failed;
    row.reason = *subject.failure;
    return;
  }
  row.samples = subject.slowest[0];
  row.resolved["iterations"] = subject.iterations;
  row.metrics = subject.extras;
  row.metrics["time"] = time_metric(row.samples);
  int rank = 0;
  const std::vector<double> samples =
      group.keeps_rank_samples ? subject.own[0] : std::vector<double>();
  for (const std::string& bytes :
       job_.gather(wire::pack(pack(kernel.report_rank(subject.own)), samples))) {
    std::string metrics;
    RankMetrics own{rank++};
    wire::unpack(bytes, metrics, own.samples);
    own.metrics = unpack(metrics);
    if (!own.metrics.empty()) row.per_rank.push_back(std::move(own));
  }
  kernel.report(subject.slowest, subject.mean, row);
}

std::vector<Row> Runner::conclude(const Group& group) {
  std::vector<Row> rows = rows_;
  for (std::size_t index = 0; index < subjects_.size(); ++index) {
    fill_row(subjects_[index], group, rows[row_of_subject_[index]]);
  }
  for (std::size_t index = 0; index < rows.size(); ++index) {
    for (const Baseline& baseline : group.cases[index].baselines) {
      const Row& other = rows[baseline.index];
      if (rows[index].status != Status::ok || other.status != Status::ok) continue;
      rows[index].metrics[baseline.metric] = ratio_metric(rows[index].samples, other.samples);
    }
  }
  return rows;
}

void Runner::close() {
  forget_cases();
  backends_.close();
}

std::optional<Row> Runner::blame(const std::string& error) const {
  for (std::size_t index = 0; index < subjects_.size(); ++index) {
    if (&subjects_[index] != sampler_.current()) continue;
    return Row{.key = rows_[row_of_subject_[index]].key, .status = Status::failed, .reason = error};
  }
  return std::nullopt;
}

}  // namespace wirelap
