"""Kernel machines: the scikit-learn estimators and the array functions under them."""
