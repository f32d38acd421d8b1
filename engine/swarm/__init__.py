"""A swarm that flies round people: flocking, a leader, and keeping clear of bodies."""
