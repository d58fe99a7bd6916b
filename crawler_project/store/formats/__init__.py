"""The tables of each format, and the way from an older one. No other code knows an older one."""
