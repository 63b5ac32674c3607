"""A lesson's text, stage and faults, which the app and a published site share."""
