"""The team and the owner that a first start makes, until the first sign-in names them."""

SLUG = "starter"
OWNER = "owner@localhost"
