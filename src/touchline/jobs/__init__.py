"""The jobs that users ask for. `touchline` exports them; the command line only calls them."""
