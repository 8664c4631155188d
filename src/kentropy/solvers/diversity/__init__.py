"""N rows with the highest entropy H_K."""
