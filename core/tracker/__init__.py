"""The tracker's rules: its rows, their links, anchors and merges. The format is sudocode's."""
