"""The Django project: settings, the API, administration and hosting."""
