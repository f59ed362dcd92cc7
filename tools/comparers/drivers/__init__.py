"""Compares both versions on a throwaway driver's inputs. Its author only chooses inputs: the old code is the oracle."""
