"""Coding agents that have tools of their own. They run only when a person names one."""
