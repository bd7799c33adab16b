"""The algorithms: NumPy in, NumPy out, in the notation of the lessons."""
