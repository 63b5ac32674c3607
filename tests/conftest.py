import os

# Two test workers, their servers and their browsers share the cores. Set before numpy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
