"""Benchmarks, each run as ``python -m benchmarks.NAME``. docs/performance.md has their results."""
