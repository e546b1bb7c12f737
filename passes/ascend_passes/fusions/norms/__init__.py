"""Layer norm, RMS norm and group norm."""
