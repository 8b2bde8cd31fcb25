"""Races hb against the fastest peer for each piece of work: python -m benchmarks [ROW…]"""
