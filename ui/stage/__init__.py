"""The browser component that plays what Python computed."""
