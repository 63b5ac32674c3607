"""Typed formulas: parsing, exact derivatives and LaTeX. Nothing is executed as code."""
