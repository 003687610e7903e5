"""Measures morphvq's speed beside other programs: see docs/performance.md."""
