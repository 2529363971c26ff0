"""The benchmark suite and its opponents. `python -m benchmarks --help` lists the parts."""
