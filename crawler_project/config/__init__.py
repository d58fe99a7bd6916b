"""What a run is asked to do: its arguments, settings and seeds, checked before it starts."""
