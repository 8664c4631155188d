"""What "similar" means, and fast blocks of K."""
