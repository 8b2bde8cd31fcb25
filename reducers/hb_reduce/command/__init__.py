"""The work of `hb reduce`: from a table on disk to coordinates, scores and pictures."""
