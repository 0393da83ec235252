"""What `status`, `report` and `qa` can say of an imported harvest, which has no log and no seed list."""
