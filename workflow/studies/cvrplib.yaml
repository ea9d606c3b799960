# The whole chain on public files. They are downloaded once, or found under ROUTELAKE_DATA.
name: cvrplib
description: >
  Learn from the proven optima of XML100 (Queiroga et al.), and test the guided searches on the
  sets A (Augerat et al.) and X (Uchoa et al.).

instances:
  XML100: {set: XML100, per_family: 2}
  A: {set: A}
  X: {set: X, every: 3}

experiments:
  training:
    description: The published optima, and short runs for worse solutions.
    instances: XML100
    solvers:
      - published
      - {name: gls, label: gls-0, budget: {iterations: 0}}
      - {name: gls, label: gls-100, budget: {iterations: 100}}
      - {name: gls, label: gls-300, budget: {iterations: 300}}
      - {name: gls, label: gls-1000, budget: {iterations: 1000}}
      - {name: cw64-ps, budget: {iterations: 0}}
      - {name: ortools, budget: {iterations: 15}}

  guidance:
    description: The same search with four rules for the edge to penalise, at equal time.
    instances: [A, X]
    budget: {seconds_per_customer: 0.005}
    solvers:
      - gls
      - kgls
      - gls-learned
      - {name: gls-learned, label: gls-shuffled, parameters: {guidance: shuffled}}
    baseline: gls
    controls: gls-shuffled

learning:
  experiments: training
  good_gap: 0 # only optima are good; an instance whose published routes are faulty is dropped
  training_sets:
    gap-1-to-3: {gap: [1, 3]}
    gap-3-to-5: {gap: [3, 5]}
