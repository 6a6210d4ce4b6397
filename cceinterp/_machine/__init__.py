"""Memory, cores, pipes and the scheduler."""
