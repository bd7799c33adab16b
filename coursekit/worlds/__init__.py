"""Simulated worlds that supply data: the road and the toys."""
