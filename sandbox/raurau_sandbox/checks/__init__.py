"""An upload's check, and a sandbox's self-test."""
