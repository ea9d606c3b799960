# About 50 minutes on one core. The peers need the extra `peers`, and ails needs Java 21.
# To time all solvers afresh and side by side, as after a change to one, give a new `batch`.
description: >-
  routelake-plain against the strongest public solvers, each with its own defaults, on 24
  instances of X (Uchoa et al. 2017) with 100 to 978 customers.

instances:
  X:
    set: X
    names: [
      X-n101-k25, X-n120-k6, X-n139-k10, X-n162-k11, X-n181-k23, X-n204-k19, X-n219-k73,
      X-n237-k14, X-n261-k13, X-n280-k17, X-n303-k21, X-n322-k28, X-n351-k40, X-n384-k52,
      X-n411-k19, X-n459-k26, X-n502-k39, X-n561-k42, X-n613-k62, X-n685-k75, X-n749-k98,
      X-n819-k171, X-n895-k37, X-n979-k58
    ]

experiments:
  x-short:
    description: Equal time at 0.02 s per customer, and routelake-plain in half of that too.
    instances: X
    budget: {seconds_per_customer: 0.02}
    seeds: 3
    baseline: ails
    batch: x-short-1
    solvers:
      - routelake-plain
      - name: routelake-plain
        label: routelake-plain (half time)
        budget: {seconds_per_customer: 0.01}
      - ails
      - {name: hgs, seeds: 1}
      - {name: pyvrp, seeds: 1}

  x-long:
    description: routelake-plain at 0.04 s per customer against AILS-II at 0.08.
    instances: X
    baseline: ails
    batch: x-long-1
    solvers:
      - name: routelake-plain
        label: routelake-plain (half time)
        budget: {seconds_per_customer: 0.04}
      - name: ails
        budget: {seconds_per_customer: 0.08}
