"""What the roles of any task share: asking, looking up, editing, running checks and handing over."""
