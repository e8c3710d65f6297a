"""Running database work from async code: on a thread pool, shared fairly, and watched for a freeze."""
