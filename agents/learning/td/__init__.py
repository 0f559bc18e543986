"""Learning the value that `master` searches with. Start reading at `learner`."""
