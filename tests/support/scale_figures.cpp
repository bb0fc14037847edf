// `./dev bench scale`: what runs cost on 512 and on 4,096 simulated ranks, as lines for
// bench/figures/tabulate.sh. A rank's cost may grow with the number of ranks only where it must
// know every other rank: in its placement, and on rank 0 in the results.

#include <fmt/format.h>

#include <wirelap/suites/tests/links/test.hpp>

#include "support/scale.hpp"

int main() {
  using namespace wirelap;
  using test::JobLoad;
  struct Run {
    const char* test;
    Settings::Text options;
    int ranks_per_host;
  };
  struct Figure {
    const char* name;
    double JobLoad::* value;
    double scale;
    double most_growth;
  };
  for (const Run& run :
       {Run{"latency", {{"op", "allreduce"}, {"sizes", "8"}, {"groups", "rail"}}, 8},
        Run{"stress", {{"partners", "random-pairs"}, {"patterns", "2"}, {"sizes", "8"}}, 8},
        Run{"links", {{"op", "latency"}, {"rounds", "2"}}, 1}}) {
    const sim::Model model{.ranks_per_host = run.ranks_per_host};
    const JobLoad small = test::load_of(512, model, run.test, run.options);
    const JobLoad large = test::load_of(4096, model, run.test, run.options);
    if (const std::string faults = test::faults_of(large.results.rows); !faults.empty()) {
      fmt::print(stderr, "{}", faults);
      return 1;
    }
    for (const Figure& figure :
         {Figure{"simulated ms of set-up", &JobLoad::set_up, 1e3, 1.5},
          Figure{"processor ms a rank", &JobLoad::processor_time, 1e3, 8},
          Figure{"KiB of heap a rank", &JobLoad::heap, 1. / 1024, 8},
          Figure{"KiB of control, busiest", &JobLoad::control_bytes, 1. / 1024, 8.0 * 12 / 9},
          Figure{"control messages, busiest", &JobLoad::control_messages, 1, 1.5},
          Figure{"KiB of JSON", &JobLoad::file, 1. / 1024, 8.4}}) {
      const double before = small.*figure.value * figure.scale;
      const double after = large.*figure.value * figure.scale;
      fmt::print("{}: {}, {:.4g} to {:.4g}; times\t{:.2f}\t\t{:.3g}\n", run.test, figure.name,
                 before, after, after / before, figure.most_growth);
    }
  }
  std::vector<double> times;
  for (const int hosts : {512, 4096}) {
    const JobLoad load = test::screening_load(hosts);
    times.push_back(load.whole_run);
    fmt::print("links --rounds 3: hosts named among {0}\t{1}\t{2}\t{2}\n", hosts,
               detail::links_test::screening_of(load.results.rows).hosts.size(), hosts / 100);
  }
  fmt::print("links --rounds 3: simulated seconds, {:.3g} to {:.3g}; times\t{:.2f}\t\t1.2\n",
             times[0], times[1], times[1] / times[0]);
}
