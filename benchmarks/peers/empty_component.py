"""The least a round trip can cost: a component that only echoes a number."""

import streamlit as st

SCRIPT = """
export default ({ data, setStateValue }) => {
  window.send = (number) => setStateValue("number", number);
  window.echoed = data.number;
};
"""

echo = st.components.v2.component("echo", js=SCRIPT)
number = st.session_state.get("echo", {}).get("number")
echo(key="echo", data={"number": number}, on_number_change=lambda: None)
