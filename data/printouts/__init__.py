"""Find θ in what a student's loop printed, among labels, counters, costs and stray lines."""

from data.printouts.readings import MOST_CHARACTERS, read_printout

__all__ = ["MOST_CHARACTERS", "read_printout"]
