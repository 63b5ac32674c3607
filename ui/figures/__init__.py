"""What stands still: arrays in, Plotly figures out. "@name" is a colour of the theme."""
