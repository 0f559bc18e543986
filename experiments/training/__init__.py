"""Training runs: `experiment` reads the config and starts a `job` for each seed, which fills a `run_folder`."""
