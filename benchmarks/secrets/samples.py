"""Made-up credentials, in the forms that people write them."""

import string
from collections.abc import Iterator
from random import Random

_ALPHANUMERIC = string.ascii_letters + string.digits
# Each alphabet, with its least and greatest length.
GENERATORS = {
    "any punctuation": (_ALPHANUMERIC + string.punctuation, 12, 24),
    "password manager": (_ALPHANUMERIC + "!@#$%^&*", 12, 24),
    "letters and digits": (_ALPHANUMERIC, 12, 40),
    "URL-safe": (_ALPHANUMERIC + "-_", 16, 43),
    "base64": (_ALPHANUMERIC + "+/", 24, 88),
    "hexadecimal": ("0123456789abcdef", 32, 64),
    "Django": (string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)", 50, 50),
}
FORMS = [
    "**Password:** VALUE",
    "- **API key**: `VALUE`",
    "Password (staging): VALUE",
    "The password for the staging database is VALUE.",
    "We changed the admin password to `VALUE` on Monday.",
    "Sign in as admin with password VALUE and open Settings.",
    "## Password\n\n```\nVALUE\n```",
    "| Password | VALUE |",
    "| Host | User | Password |\n|---|---|---|\n| db1 | app | VALUE |",
    "deploy --password VALUE --verbose",
    "deploy --api-key=VALUE",
    "deploy --token 'VALUE'",
    "mysql -u app -pVALUE orders",
    "redis-cli -h cache -a VALUE ping",
    "docker login -u ci -p VALUE registry.internal",
    "curl -u admin:VALUE https://ci.internal/api",
    'curl -H "Authorization: Bearer VALUE" https://ci.internal',
    'curl -H "X-Api-Key: VALUE" https://ci.internal',
    "Server=db;User Id=app;Password=VALUE;Encrypt=true",
    "Driver={ODBC};Uid=app;Pwd=VALUE;",
    "AccountName=logs;AccountKey=VALUE;EndpointSuffix=core.windows.net",
    "host=db user=app password=VALUE sslmode=require",
    "postgres://app:VALUE@db.internal:5432/orders",
    "jdbc:postgresql://db/orders?user=app&password=VALUE&ssl=true",
    "export DB_PASS=VALUE",
    "MAILER_KEY=VALUE",
    "ENV POSTGRES_PASSWORD VALUE",
    "SECRET_KEY = 'VALUE'",
    'SECRET_KEY = os.environ.get("SECRET_KEY", "VALUE")',
    "secret_key_base: VALUE",
    "spring.datasource.password=VALUE",
    '{"user":"app","clientSecret":"VALUE","scope":"orders"}',
    'password: str = "VALUE"',
    "- name: DB_PASSWORD\n  value: VALUE",
    "<password>VALUE</password>",
    '<add key="SmtpPassword" value="VALUE" />',
    "CREATE USER app IDENTIFIED BY 'VALUE';",
    "ALTER ROLE app WITH PASSWORD 'VALUE';",
    "requirepass VALUE",
]


def samples(form: str, generator: str, count: int, seed: int = 0) -> Iterator[str]:
    alphabet, shortest, longest = GENERATORS[generator]
    random = Random(f"{seed} {form} {generator}")
    for _ in range(count):
        yield form.replace("VALUE", "".join(random.choices(alphabet, k=random.randint(shortest, longest))))
