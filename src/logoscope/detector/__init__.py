"""The DSFP-GA detector. Its first stage alone is the brand-agnostic finder."""
