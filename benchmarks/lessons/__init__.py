"""When the stop hook asks an agent to record a lesson."""
