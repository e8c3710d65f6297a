"""Running a server: `up`, its embedded services, backups, monitoring and the demo."""
