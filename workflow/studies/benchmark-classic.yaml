# About 30 minutes on one core. The peers need the extra `peers`, and ails needs Java 21.
description: >-
  routelake-plain against the strongest public solvers on sets with exact distances, route-length
  limits and road matrices.

instances:
  CMT: {set: CMT}
  Golden: {set: Golden}
  Li: {set: Li}
  DIMACS: {set: DIMACS}

experiments:
  classic:
    description: Equal time at 0.02 s per customer. A pair is compared where both have a solution.
    instances: [CMT, Golden, Li, DIMACS]
    budget: {seconds_per_customer: 0.02}
    solvers: [routelake-plain, ails, hgs, pyvrp]
    baseline: ails
    controls: [hgs, pyvrp]
    batch: classic-1
