"""Any game behind the interfaces of PettingZoo, Gymnasium and Stable-Baselines3."""
