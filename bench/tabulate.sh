#!/usr/bin/env bash
# Runs a command several times. Each run prints lines of "name<TAB>figure<TAB>least<TAB>most", where
# a bound may be empty. Prints every figure, their median, and whether the median is within bounds.
# Usage: tabulate.sh LAUNCHES COMMAND...
set -euo pipefail

launches=$1
shift
for ((launch = 0; launch < launches; ++launch)); do
  timeout 900 "$@" || exit
done | awk -F '\t' '
  !($1 in count) { names[++total] = $1; least[$1] = $3; most[$1] = $4 }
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
      missed = (least[name] != "" && median < least[name] + 0) || (most[name] != "" && median > most[name] + 0)
      bounds = (least[name] != "" ? " at least " least[name] : "") (most[name] != "" ? " at most " most[name] : "")
      printf "%-62s %7.4g %s\n", name, median, bounds == "" ? "" : (missed ? "MISSED" : "met") ":" bounds
      if (n > 1) print "   " all
    }
  }'
