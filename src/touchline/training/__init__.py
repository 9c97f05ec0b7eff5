"""Networks, their data and the one training loop. The only package that needs torch."""
