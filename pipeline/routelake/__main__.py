"""`python -m routelake` is the `routelake` command."""

from routelake.cli.main import main

if __name__ == "__main__":
    main()
