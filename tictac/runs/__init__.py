"""What every training method shares: options, the run folder, checkpoints and reports."""
