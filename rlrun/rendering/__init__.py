"""Rendered frames and their sinks: video files and a window."""
