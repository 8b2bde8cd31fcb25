"""From resolved syntax to the array IR: types and shapes are inferred as the terms are built."""
