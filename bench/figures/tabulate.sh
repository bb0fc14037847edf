#!/usr/bin/env bash
# Runs a command several times. Each run prints lines of "name<TAB>figure<TAB>least<TAB>most", where
# a bound may be empty. Prints every figure, their median with its 95% interval, and whether the
# median is within bounds. With a fifth field, "noisy", it is enough that the interval reaches them.
# Usage: tabulate.sh LAUNCHES COMMAND...
set -euo pipefail

launches=$1
shift
for ((launch = 0; launch < launches; ++launch)); do
  LAUNCH=$launch timeout 7200 "$@" || exit
done | awk -F '\t' '
  function misses(name, low, high) {
    return (least[name] != "" && high < least[name] + 0) || (most[name] != "" && low > most[name] + 0)
  }
  !($1 in count) { names[++total] = $1; least[$1] = $3; most[$1] = $4; noisy[$1] = $5 }
  { figures[$1, ++count[$1]] = $2 }
  END {
    for (i = 1; i <= total; ++i) {
      name = names[i]; n = count[name]; all = ""
      for (j = 1; j <= n; ++j) {
        figure = figures[name, j]; all = all " " figure
        for (k = j; k > 1 && sorted[k - 1] > figure + 0; --k) sorted[k] = sorted[k - 1]
        sorted[k] = figure + 0
      }
      median = (sorted[int((n + 1) / 2)] + sorted[int(n / 2) + 1]) / 2
      bounds = (least[name] != "" ? " at least " least[name] : "") (most[name] != "" ? " at most " most[name] : "")
      # The interval leaves out the k - 1 lowest and highest, as far as the binomial tail allows.
      k = 0
      for (tail = term = 2 ^ -n; tail <= 0.025; tail += term) { ++k; term *= (n - k + 1) / k }
      verdict = misses(name, median, median) ? "MISSED" : "met"
      if (verdict != "met" && noisy[name] && k > 0 && !misses(name, sorted[k], sorted[n + 1 - k])) verdict = "within the noise"
      printf "%-62s %7.4g %s%s\n", name, median, (k > 0 ? sprintf("[%.4g, %.4g] ", sorted[k], sorted[n + 1 - k]) : ""), (bounds == "" ? "" : verdict ":" bounds)
      if (n > 1) print "   " all
    }
  }'
