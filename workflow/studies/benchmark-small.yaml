# About 10 minutes on one core.
description: How close routelake-plain comes to the optima of small instances in a second or two.

instances:
  XML100: {set: XML100, per_family: 1}
  A: {set: A}
  B: {set: B}
  E: {set: E}
  F: {set: F}
  M: {set: M}
  P: {set: P}

experiments:
  xml100:
    description: One instance from each group of XML100 (Queiroga et al. 2022), in 1 s.
    instances: XML100
    budget: {seconds: 1}
    solvers: routelake-plain

  fixed-fleets:
    description: The sets A, B, E, F, M and P, with the fleets that their names fix, in 2 s.
    instances: [A, B, E, F, M, P]
    budget: {seconds: 2}
    solvers: routelake-plain
