"""What usage adds up to, for a team or one repository. Nothing here counts a personal memory."""
