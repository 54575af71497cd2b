"""Kernel machines whose weights are smooth on a gene network.

The names in ``__all__`` are the public interface; everything else is internal. They load on
first use, because scikit-learn takes seconds to import and ``netsvm --help`` should not.
"""

from importlib import import_module
from typing import Any

__version__ = "0.5.0"

_HOMES = {
    "Diffusion": "graph.kernels",
    "GeneNetwork": "graph.network",
    "GeneSelector": "signatures.selector",
    "LaplacianPseudoinverse": "graph.kernels",
    "NetsvmError": "errors",
    "NetsvmWarning": "errors",
    "NetworkCox": "estimators.cox",
    "NetworkLogisticRegression": "estimators.classifiers",
    "NetworkRidge": "estimators.regressors",
    "NetworkSVC": "estimators.classifiers",
    "NetworkSVDD": "estimators.svdd",
    "NetworkSVR": "estimators.regressors",
    "NetworkTransformer": "estimators.transformer",
    "RegularizedLaplacian": "graph.kernels",
    "SpectralKernel": "graph.spectral",
    "Spectrum": "estimators.features",
    "Subtrees": "estimators.features",
    "evaluate": "study.evaluate",
    "load_model": "io.model_file",
    "load_results": "study.analysis",
    "plot": "report.figures",
    "read_expression": "io.expression.reader",
    "read_network": "io.networks.reader",
    "save_model": "io.model_file",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'netsvm' has no attribute {name!r}")
    return getattr(import_module(f"netsvm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
