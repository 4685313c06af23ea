"""Target selection, planning, the safety policy, execution and verification."""
