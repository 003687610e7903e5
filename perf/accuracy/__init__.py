"""Measures morphvq's accuracy beside other methods: see docs/accuracy.md."""
