"""From text to syntax trees, and from trees to modules whose names are resolved."""
