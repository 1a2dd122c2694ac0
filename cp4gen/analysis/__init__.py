"""Results as tables: sweeps, tuning, comparisons and diagnostics."""
