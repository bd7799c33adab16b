"""Reading a notebook's code without running it: where each answer is, and what it needs."""
