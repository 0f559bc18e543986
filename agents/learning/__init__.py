"""The PPO learner. Only `policy`, `optimiser` and `learner` import torch."""
