# About 30 minutes on one core.
description: routelake-plain and knowledge-guided local search on all of X (Uchoa et al. 2017).

instances:
  X: {set: X}

experiments:
  x-all:
    description: Equal time at 0.02 s per customer.
    instances: X
    budget: {seconds_per_customer: 0.02}
    solvers: [routelake-plain, kgls]
    baseline: kgls
    batch: x-short-1 # as in the study `benchmark`, whose runs are then not made twice
