"""Many repositories, recovered by workers that share one database."""
