# About 2 minutes on one core.
description: >-
  routelake-plain on the Belgian instances (Arnold, Gendreau and Sörensen 2019), with 3,000 to
  30,000 customers.

instances:
  AGS:
    set: AGS
    names: [Leuven1, Leuven2, Antwerp1, Brussels2, Flanders2]

experiments:
  belgium:
    description: Each budget is half the time that FILO2 took for 50,000 iterations.
    instances: AGS
    solvers: routelake-plain
    budget:
      seconds_by_instance: {Leuven1: 19.5, Leuven2: 24.5, Antwerp1: 22, Brussels2: 26, Flanders2: 37}
