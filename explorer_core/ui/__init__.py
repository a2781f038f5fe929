"""The Streamlit interface: each page's parts, and the state, background jobs and widgets that they share."""
