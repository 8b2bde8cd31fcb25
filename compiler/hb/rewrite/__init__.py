"""Passes from array IR to array IR. Each matches structure, and knows no definition's name."""
