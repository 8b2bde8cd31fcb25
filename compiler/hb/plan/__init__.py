"""Orders the terms of a function into steps, and groups them into passes over blocks of rows."""
