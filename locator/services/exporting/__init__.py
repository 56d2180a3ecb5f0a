"""Hands an account's places back: as downloads, as files from the `export` command, and beside its originals."""
