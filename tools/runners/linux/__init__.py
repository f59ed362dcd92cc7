"""The launcher: a bare Python that confines itself and then starts the command.

It starts once for every command, so it imports nothing of the product, and little else.
"""
