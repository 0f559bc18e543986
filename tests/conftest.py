"""Set before numba is imported, and inherited by every process that a test starts."""

import os

os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")  # tests run side by side
