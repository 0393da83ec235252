"""The second host name, on which archived pages run. It knows none of the app's pages or cookies."""
