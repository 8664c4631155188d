"""H_K, C_K and D_K between distributions on a space; default scales; probes; properness."""
