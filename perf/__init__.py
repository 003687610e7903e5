"""Measures morphvq's speed and accuracy: see docs/performance.md and docs/accuracy.md."""
