"""The runtime, the weights, and one file for each network: arrays in, arrays out."""
