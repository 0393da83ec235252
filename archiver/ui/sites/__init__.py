"""The collections, and the register of sites in each."""
