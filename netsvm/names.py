"""Names that the config and the library share. This module imports nothing, so both may use it."""

EXPRESSION = "expression"
CLINICAL = "clinical"

LOSS_PARAMETERS = {
    "svc": ("C",),
    "logistic": ("C",),
    "svr": ("C", "epsilon"),
    "ridge": ("alpha",),
    "svdd": ("nu",),
}
KERNEL_PARAMETERS = {"poly": ("gamma", "degree", "coef0"), "rbf": ("gamma",), "laplace": ("gamma",)}
