# Run this study with:  routelake run study.yaml
# Paths count from this file. After an edit, only the missing runs are made.
description: My solver beside savings and routelake.

instances:
  mine:
    # A file, folder, glob pattern or archive of VRPLIB, Solomon or CSV files.
    files: sample-instances
    # A CSV file of stops also needs the capacity of a vehicle.
    # capacity: 100

  # Public sets are downloaded once, and come with their best-known costs.
  # public: {set: X, max_customers: 200}

experiments:
  comparison:
    instances: [mine]
    seeds: 2
    # Or {seconds_per_customer: 0.02}, or {iterations: 1000} for runs that repeat exactly.
    budget: {seconds: 0.5}
    baseline: cw64-ps
    solvers:
      # `routelake solvers` lists the built-in ones.
      - cw64-ps
      - routelake

      # A Python function in a file beside this one, tried with each value in the grid.
      - name: my-solver
        function: my_solver:solve
        grid: {noise: [0.1, 0.3]}

      # A program, run without a shell. It reads a VRPLIB file, and writes lines such as
      # "Route #1: 3 1 2", where customer i is node i + 1.
      # - name: my-program
      #   command: [./my-program, "{instance}", "{solution}", -t, "{seconds}", -seed, "{seed}"]

      # Solutions that you already have, each named after its instance.
      # - {name: earlier, solutions: my-solutions}

# For a cluster, edit profiles/slurm/config.yaml and add:  --profile profiles/slurm
jobs:
  # Runs are packed into jobs of about this length.
  minutes: 10
