"""What turns a kernel into machine code: the primitives of each target, and the builder that joins them."""
