"""What is computed for a visitor, and kept. No Streamlit."""
