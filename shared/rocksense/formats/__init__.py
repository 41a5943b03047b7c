"""Files in and out: recordings, tables, units, model files, exports and figures."""
