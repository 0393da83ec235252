"""What became of each URL, and so what a harvest lacks. QA and patches both ask."""
