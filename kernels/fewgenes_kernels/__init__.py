"""Numeric kernels, each written once against `team`'s primitives and compiled for the CPU or for CUDA."""
