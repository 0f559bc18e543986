"""Proximal policy optimisation in a league. Start reading at `learner`."""
