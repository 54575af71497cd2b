"""The gene network, its kernels, their solvers and null networks."""
