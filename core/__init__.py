"""The mathematics. Imports numpy and the standard library, nothing else."""
