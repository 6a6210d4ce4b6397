"""From a call to an instruction that has run: planning, the scalar unit and the pipes' queues."""
