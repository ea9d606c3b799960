"""The compiled search core: route state, neighbours, moves, savings, random numbers, clock."""
