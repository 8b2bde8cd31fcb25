"""The Prelude, compiled from definitions/Prelude: one module for each of its files."""
