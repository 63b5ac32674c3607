"""Streamlit apps to compare with."""
