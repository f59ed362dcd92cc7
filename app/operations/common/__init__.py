"""What every operation needs: where it happens, and who follows it."""
