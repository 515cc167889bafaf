"""NIST's trn, STM and CTM, and SegLST."""
