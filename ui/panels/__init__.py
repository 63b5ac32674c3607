"""The stage's charts and controls. stage/web/panels draws what moves on them."""
