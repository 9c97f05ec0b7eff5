"""The models that read a broadcast's editing: training and scoring them."""
