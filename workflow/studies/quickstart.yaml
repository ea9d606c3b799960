# The whole chain on generated instances, offline, in a few minutes.
name: quickstart
description: >
  What tells a good solution from a slightly worse one, and does a guided local search that has
  learned from good solutions do better in the same time?

instances:
  class-6: {generate: paper, instance_class: 6, seed: 1, count: 200}
  varied: {generate: uchoa, customers: 100, seed: 1, count: 100}
  unseen: {generate: uchoa, customers: [100, 150, 200, 250, 300], seed: 2, count: 25}

experiments:
  # Iteration budgets give the same training data on every machine.
  training:
    description: One long run for a good solution, and short ones for worse solutions.
    instances: [class-6, varied]
    solvers:
      - {name: routelake, budget: {iterations: 100_000}}
      - {name: gls, label: gls-0, budget: {iterations: 0}}
      - {name: gls, label: gls-100, budget: {iterations: 100}}
      - {name: gls, label: gls-300, budget: {iterations: 300}}
      - {name: gls, label: gls-1000, budget: {iterations: 1000}}
      - {name: cw64-ps, budget: {iterations: 0}}
      - {name: ortools, budget: {iterations: 15}}

  reference:
    description: A strong solver's costs on the unseen instances, which their gaps count from.
    instances: unseen
    solvers: routelake
    budget: {iterations: 300_000}

  guidance:
    description: The same search with four rules for the edge to penalise, at equal time.
    instances: unseen
    budget: {seconds_per_customer: 0.004}
    solvers:
      - gls
      - kgls
      - gls-learned
      - {name: gls-learned, label: gls-shuffled, parameters: {guidance: shuffled}}
    baseline: gls
    controls: gls-shuffled

learning:
  experiments: training
  training_sets:
    all-solvers: {gap: [1, 8]}
    # Made like a data set of Arnold and Sörensen, so their accuracy stands beside ours.
    class-6-gls: {instances: class-6, gap: [1, 3], worse: [gls-0, gls-100, gls-300, gls-1000]}
