"""A visitor's settings, upload and address. No Streamlit."""
