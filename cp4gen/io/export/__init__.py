"""Results as files: sets as CSV, JSON or GeoJSON, and tables as CSV or LaTeX."""
