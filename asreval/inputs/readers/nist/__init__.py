"""NIST's trn, STM and CTM."""
