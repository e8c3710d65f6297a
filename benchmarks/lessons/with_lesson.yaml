# Model-written and model-labelled, before the rules were. Each session taught something that a teammate would want.
# Steps: say (a prompt, which begins a turn), fail and pass [command, output], edit [file, old, new], create [file, text],
# shown (the failure hook offered this memory) and record (the agent recorded this).
pg-config-missing:
  - say: Set up the project so I can run the tests
  - fail: [pip install -r requirements.txt, "Collecting psycopg2==2.9.9\n  error: subprocess-exited-with-error\n  Error: pg_config executable not found."]
  - pass: [pip install --upgrade pip wheel, Successfully installed pip-25.1 wheel-0.45]
  - fail: [pip install -r requirements.txt, "  error: subprocess-exited-with-error\n  Error: pg_config executable not found."]
  - pass: [sudo apt-get install -y libpq-dev, Setting up libpq-dev (16.4-1) ...]
  - pass: [pip install -r requirements.txt, Successfully installed psycopg2-2.9.9]
nuget-http-cache:
  - say: Bump Acme.Core to 7.0.0 and build
  - edit: [src/Console.csproj, 'Version="6.9.2"', 'Version="7.0.0"']
  - fail: [dotnet restore, "Console.csproj : error NU1102: Unable to find package Acme.Core with version (>= 7.0.0)"]
  - pass: [dotnet nuget list source, "1. company-feed [Enabled]"]
  - fail: [dotnet restore --force, "Console.csproj : error NU1102: Unable to find package Acme.Core with version (>= 7.0.0)"]
  - pass: [dotnet restore --no-http-cache, Restored src/Console.csproj (in 2.1 sec).]
jest-esm-dependency:
  - say: The web tests broke after the dependency update, please fix
  - fail: [npm test, "FAIL src/id.test.ts\n  SyntaxError: Cannot use import statement outside a module\nTests: 0 total"]
  - edit: [tsconfig.json, '"module": "esnext"', '"module": "commonjs"']
  - fail: [npm test, "FAIL src/id.test.ts\n  SyntaxError: Cannot use import statement outside a module"]
  - edit: [tsconfig.json, '"module": "commonjs"', '"module": "esnext"']
  - edit: [jest.config.js, "preset: 'ts-jest',", "preset: 'ts-jest',\n  transformIgnorePatterns: ['node_modules/(?!nanoid)'],"]
  - pass: [npm test, "Tests: 48 passed, 48 total"]
deadlock-on-transfer:
  - say: test_concurrent_transfers is failing on main. Find out why.
  - fail: [pytest tests/test_ledger.py -x, "E   django.db.utils.OperationalError: deadlock detected\n1 failed, 6 passed in 4.1s"]
  - edit: [ledger/transfer.py, "with atomic():", "with atomic(durable=True):"]
  - fail: [pytest tests/test_ledger.py -x -q, "E   django.db.utils.OperationalError: deadlock detected\n1 failed, 6 passed in 4.0s"]
  - edit: [ledger/transfer.py, "for account in (source, target):", "for account in sorted((source, target), key=lambda a: a.pk):"]
  - pass: [pytest tests/test_ledger.py -q, 9 passed in 3.2s]
cgo-sqlite:
  - say: get the go tests running in this container
  - fail: [go test ./..., "--- FAIL: TestOpen (0.00s)\n    store_test.go:21: Binary was compiled with 'CGO_ENABLED=0', go-sqlite3 requires cgo to work. This is a stub\nFAIL\tacme/store\t0.004s"]
  - fail: [CGO_ENABLED=1 go test ./..., "cgo: C compiler \"gcc\" not found: exec: \"gcc\": executable file not found in $PATH\nFAIL\tacme/store [build failed]"]
  - pass: [apk add build-base, "OK: 240 MiB in 35 packages"]
  - pass: [CGO_ENABLED=1 go test ./..., "ok  \tacme/store\t0.31s"]
openssl-sys-build:
  - say: cargo build doesn't work on this box
  - fail: [cargo build, "error: failed to run custom build command for `openssl-sys v0.9.102`\n  Could not find directory of OpenSSL installation"]
  - pass: [cargo clean, Removed 812 files]
  - fail: [cargo build 2>&1 | tail -20, "error: failed to run custom build command for `openssl-sys v0.9.102`"]
  - edit: [Cargo.toml, 'reqwest = "0.12"', 'reqwest = { version = "0.12", default-features = false, features = ["rustls-tls"] }']
  - pass: [cargo build 2>&1 | tail -20, "    Finished `dev` profile in 41.2s"]
gradle-jdk:
  - say: Run the Android unit tests
  - fail: [./gradlew test, "FAILURE: Build failed with an exception.\n> Could not open settings generic class cache\n> Unsupported class file major version 65"]
  - pass: [./gradlew --stop, 1 Daemon stopped]
  - fail: [./gradlew test --no-daemon, "FAILURE: Build failed with an exception.\n> Could not open settings generic class cache\n> Unsupported class file major version 65"]
  - pass: [ls /usr/lib/jvm, java-17-openjdk java-21-openjdk]
  - pass: [JAVA_HOME=/usr/lib/jvm/java-17-openjdk ./gradlew test, BUILD SUCCESSFUL in 1m 2s]
docker-arm-wheel:
  - say: Build the worker image
  - fail: [docker build -t worker ., "ERROR: No matching distribution found for ibm-db==3.1.4\nERROR: failed to solve: process did not complete successfully"]
  - edit: [Dockerfile, "FROM python:3.12-alpine", "FROM python:3.12-slim"]
  - fail: [docker build -t worker ., "ERROR: No matching distribution found for ibm-db==3.1.4"]
  - edit: [Dockerfile, "FROM python:3.12-slim", "FROM --platform=linux/amd64 python:3.12-slim"]
  - pass: [docker build -t worker ., naming to docker.io/library/worker done]
terraform-lock-hashes:
  - say: terraform init is broken in infra/prod
  - fail: [cd infra/prod && terraform init, "Error: Failed to install provider\nthe current package doesn't match any of the checksums previously recorded in the dependency lock file"]
  - pass: [rm -rf infra/prod/.terraform, ""]
  - fail: [terraform init, "Error: Failed to install provider"]
  - pass: [terraform providers lock -platform=linux_amd64 -platform=darwin_arm64, Success! Terraform has updated the lock file.]
  - pass: [terraform init, Terraform has been successfully initialized!]
rspec-timezone:
  - say: invoice_spec fails for me but passes in CI
  - fail: [bundle exec rspec spec/invoice_spec.rb, "Failure/Error: expect(invoice.due_on).to eq(Date.new(2026, 3, 31))\n  expected: 2026-03-31\n  got: 2026-03-30\n12 examples, 1 failure"]
  - edit: [app/models/invoice.rb, "issued_at + 30.days", "issued_at.to_date + 30"]
  - fail: [bundle exec rspec spec/invoice_spec.rb:41, "Failure/Error: expect(invoice.due_on).to eq(Date.new(2026, 3, 31))\n1 example, 1 failure"]
  - edit: [app/models/invoice.rb, "issued_at.to_date + 30", "issued_at.in_time_zone(account.zone).to_date + 30"]
  - pass: [bundle exec rspec spec/invoice_spec.rb, "12 examples, 0 failures"]
migration-concurrent-index:
  - say: Add an index on orders.customer_id without locking the table
  - create: [orders/migrations/0042_index.py, "operations = [AddIndexConcurrently('order', index)]"]
  - fail: [python manage.py migrate, "django.db.utils.NotSupportedError: The AddIndexConcurrently operation cannot be executed inside a transaction"]
  - edit: [orders/migrations/0042_index.py, "operations =", "atomic = False\noperations ="]
  - fail: [python manage.py migrate, "psycopg.errors.QueryCanceled: canceling statement due to statement timeout\ndjango.db.utils.OperationalError: canceling statement due to statement timeout"]
  - edit: [orders/migrations/0042_index.py, "operations = [", "operations = [RunSQL('SET statement_timeout = 0'), "]
  - fail: [python manage.py migrate, "django.db.utils.OperationalError: canceling statement due to statement timeout"]
  - pass: [grep -rn 6432 config, "config/db.py: PORT = 6432  # pgbouncer"]
  - pass: [DB_PORT=5432 python manage.py migrate, Applying orders.0042_index... OK]
node-heap:
  - say: Make a production build
  - fail: [pnpm build, "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory"]
  - fail: [NODE_OPTIONS=--max-old-space-size=4096 pnpm build, "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory"]
  - edit: [vite.config.ts, "sourcemap: true", "sourcemap: false"]
  - pass: [pnpm build, built in 38.12s]
protoc-stale-stubs:
  - say: I pulled main and now nothing imports
  - fail: [pytest -q, "E   TypeError: Descriptors cannot be created directly.\n1 error in 0.8s"]
  - pass: [pip install -U protobuf, Successfully installed protobuf-5.29]
  - fail: [pytest -q, "E   TypeError: Descriptors cannot be created directly.\n1 error in 0.7s"]
  - pass: [make protos, Generated 14 files]
  - pass: [pytest -q, 210 passed in 12s]
playwright-sandbox:
  - say: Run the e2e suite and tell me what fails
  - fail: [npx playwright test, "Error: browserType.launch: Target page, context or browser has been closed\n  14 failed"]
  - pass: [npx playwright install --with-deps chromium, Chromium downloaded]
  - fail: [npx playwright test login, "Error: browserType.launch: Target page, context or browser has been closed\n  1 failed"]
  - edit: [playwright.config.ts, "use: {", "use: {\n    launchOptions: { args: ['--disable-dev-shm-usage'] },"]
  - pass: [npx playwright test, 14 passed (51s)]
linker-order:
  - say: Fix the build on Ubuntu
  - fail: [make, "/usr/bin/ld: codec.o: undefined reference to `inflateInit_'\ncollect2: error: ld returned 1 exit status"]
  - pass: [sudo apt-get install zlib1g-dev, zlib1g-dev is already the newest version]
  - fail: [make clean && make, "/usr/bin/ld: codec.o: undefined reference to `inflateInit_'\ncollect2: error: ld returned 1 exit status"]
  - edit: [Makefile, "$(CC) $(LIBS) $(OBJS)", "$(CC) $(OBJS) $(LIBS)"]
  - pass: [make -j4, cc codec.o main.o -lz -o app]
over-two-turns:
  - say: Why does the seed script crash?
  - fail: [python scripts/seed.py, "ssl.SSLCertVerificationError: [SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: self-signed certificate in certificate chain"]
  - pass: [pip install -U certifi, Successfully installed certifi]
  - fail: [python scripts/seed.py, "ssl.SSLCertVerificationError: [SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed"]
  - say: there's a corp CA somewhere in /etc/acme, try that
  - edit: [scripts/seed.py, "httpx.Client()", "httpx.Client(verify=truststore.SSLContext())"]
  - pass: [python scripts/seed.py, Seeded 120 rows]
memory-did-not-help:
  - say: Start the dev stack
  - fail: [docker compose up -d, "Error response from daemon: driver failed programming external connectivity: Bind for 0.0.0.0:5432 failed: port is already allocated"]
  - shown: The dev server's port is held by the old container
  - pass: [docker compose down, Removed]
  - fail: [docker compose up -d, "Error response from daemon: Bind for 0.0.0.0:5432 failed: port is already allocated"]
  - pass: [docker ps, "supabase_db 0.0.0.0:5432->5432"]
  - fail: [docker compose up -d db, "Error response from daemon: Bind for 0.0.0.0:5432 failed: port is already allocated"]
  - edit: [compose.yaml, '"5432:5432"', '"${DB_PORT:-5433}:5432"']
  - pass: [docker compose up -d, Container api-db-1 Started]
recorded-something-else:
  - say: Document the release steps, then cut 2.4
  - record: Releases are cut from main by tagging vX.Y.Z
  - fail: [make release, "gpg: signing failed: Inappropriate ioctl for device\nerror: unable to sign the tag"]
  - pass: [gpgconf --kill gpg-agent, ""]
  - fail: [make release, "gpg: signing failed: Inappropriate ioctl for device\nerror: unable to sign the tag"]
  - edit: [Makefile, "git tag -s", "GPG_TTY=$$(tty) git tag -s"]
  - pass: [make release, Tagged v2.4.0]
one-failure-long-hunt:
  - say: The export test hangs and then dies, can you look
  - fail: [pytest tests/test_export.py, "E   Failed: Timeout >60.0s\n1 failed in 61s"]
  - pass: [py-spy dump --pid 4411, "acquire (logging/__init__.py:917)"]
  - pass: [git log -5 --oneline -- export, "a1b2c3d Log from the pool"]
  - edit: [export/pool.py, "Pool(4)", "get_context('spawn').Pool(4)"]
  - edit: [export/jobs.py, "lambda row: render(row)", "render"]
  - pass: [pytest tests/test_export.py, 3 passed in 2.2s]
maven-mirror:
  - say: build the billing service
  - fail: [mvn -q package, "[ERROR] Failed to execute goal on project billing: Could not resolve dependencies: Blocked mirror for repositories: [legacy]"]
  - fail: [mvn -U -q package, "[ERROR] Failed to execute goal on project billing: Could not resolve dependencies: Blocked mirror for repositories: [legacy]"]
  - edit: [pom.xml, "<url>http://repo.example.com", "<url>https://repo.example.com"]
  - pass: [mvn -q package, ""]
different-command-works:
  - say: run the linter
  - fail: [npx eslint ., "Error: Cannot find module '@acme/eslint-config'"]
  - fail: [npm install, 'npm error Unsupported URL Type "workspace:": workspace:*']
  - fail: [npm install --legacy-peer-deps, 'npm error Unsupported URL Type "workspace:": workspace:*']
  - pass: [corepack enable && pnpm install, Done in 14s]
  - pass: [pnpm exec eslint ., ""]
new-feature-hits-a-trap:
  - say: Add a welcome email on signup, with a test
  - create: [tests/test_welcome.py, "def test_welcome_is_sent(): ..."]
  - edit: [accounts/signup.py, "user.save()", "user.save()\n    on_commit(lambda: send_welcome.delay(user.pk))"]
  - fail: [pytest tests/test_welcome.py, "E   kombu.exceptions.OperationalError: Error 111 connecting to localhost:6379. Connection refused."]
  - edit: [config/test.py, "DEBUG = False", "DEBUG = False\nCELERY_ALWAYS_EAGER = True"]
  - fail: [pytest tests/test_welcome.py, "E   kombu.exceptions.OperationalError: Error 111 connecting to localhost:6379. Connection refused."]
  - edit: [config/test.py, "CELERY_ALWAYS_EAGER", "ACME_CELERY_TASK_ALWAYS_EAGER"]
  - pass: [pytest tests/test_welcome.py, 1 passed in 0.9s]
no-we-always:
  - say: Add a price field to Product
  - edit: [shop/models.py, "name = CharField()", "name = CharField()\n    price = FloatField()"]
  - say: no, we always store money as integer cents
  - edit: [shop/models.py, "price = FloatField()", "price_cents = IntegerField()"]
remember-staging:
  - say: Remember that staging shares its Redis with the demo site, so FLUSHALL there takes the demo down.
never-edit-generated:
  - say: Rename the field to displayName
  - edit: [src/gen/api.ts, "name: string", "displayName: string"]
  - say: Stop. Never edit anything under src/gen, it's generated from the OpenAPI spec.
  - edit: [openapi.yaml, "name:", "displayName:"]
from-now-on:
  - say: commit this
  - pass: [git commit -am "Fixed stuff", 1 file changed]
  - say: From now on put the Jira key at the start of each commit subject.
we-use-pnpm:
  - say: add zod
  - pass: [npm install zod, added 1 package]
  - say: we use pnpm here, not npm. delete that lockfile
  - pass: [rm package-lock.json && pnpm add zod, Done]
dont-mock-db:
  - say: Write tests for the order repository
  - create: [tests/test_orders.py, "db = MagicMock()"]
  - say: Please don't mock the database in this repo. We got burned by that last year, tests run against real Postgres.
  - edit: [tests/test_orders.py, "db = MagicMock()", "db = postgres()"]
convention-is:
  - say: Add the endpoint for cancelling a subscription
  - edit: [api/routes.go, "// routes", 'r.Delete("/subscriptions/{id}", cancel)']
  - say: That's not how we do it. Our convention is POST /things/{id}:verb for state changes.
  - edit: [api/routes.go, 'r.Delete("/subscriptions/{id}"', 'r.Post("/subscriptions/{id}:cancel"']
for-future-reference:
  - say: why is the nightly job red
  - say: FYI for future reference, the vendor sandbox is wiped every Sunday at 02:00 UTC, so Monday's first run fails until it is reseeded.
wrong-about-soft-delete:
  - say: Clean up the inactive users
  - edit: [jobs/cleanup.py, "pass", "User.objects.filter(active=False).delete()"]
  - say: That's wrong, users must never be hard-deleted because invoices point at them. Set deleted_at.
  - edit: [jobs/cleanup.py, ".delete()", ".update(deleted_at=now())"]
told-you-before:
  - say: add logging to the importer
  - edit: [importer/run.py, "rows = load()", "rows = load()\n    print(len(rows))"]
  - say: I've told you before, use structlog instead of print
  - edit: [importer/run.py, "print(len(rows))", "log.info('loaded', rows=len(rows))"]
rule-inside-a-task:
  - say: "Add a column for the VAT number to customers and expose it in the admin. It's optional, at most 14 characters. Keep in mind that all our migrations have to be backwards compatible, because old pods keep running during a deploy."
  - create: [customers/migrations/0009_vat.py, "AddField(null=True)"]
implicit-correction:
  - say: Show the created date on the order page
  - edit: [web/Order.tsx, "<Total />", "<Total />{moment(order.created).format('L')}"]
  - say: moment is on its way out here, everything new goes through lib/dates
  - edit: [web/Order.tsx, "moment(order.created).format('L')", "formatDate(order.created)"]
always-run-codegen:
  - say: Add a `archived` flag to the GraphQL schema
  - edit: [schema.graphql, "id: ID!", "id: ID!\n  archived: Boolean!"]
  - say: You forgot codegen. Always run `yarn codegen` after touching the schema.
  - pass: [yarn codegen, Generated outputs]
actually-team-policy:
  - say: Push the fix
  - pass: [git push origin main, "main -> main"]
  - say: Hmm, we don't push straight to main. Next time open a PR, even for one-liners.
german-rule:
  - say: Füge eine Fehlermeldung hinzu
  - edit: [app/forms.py, "pass", "raise ValidationError('Du musst das ausfüllen')"]
  - say: Nein, wir siezen unsere Kunden immer. Merk dir das bitte.
make-a-note:
  - say: ok that works. make a note that the PDF renderer needs the Noto fonts or CJK names come out as boxes
should-always:
  - say: Add a call to the rates API
  - edit: [rates/client.py, "pass", "requests.get(URL)"]
  - say: Outbound HTTP calls should always go through http_client.session(), it sets the proxy and timeouts
  - edit: [rates/client.py, "requests.get(URL)", "session().get(URL)"]
not-x-but-y:
  - say: Put the new flag behind a toggle
  - edit: [app/flags.ts, "export {}", "export const beta = process.env.BETA"]
  - say: No, not env vars. In this codebase feature flags live in LaunchDarkly.
  - edit: [app/flags.ts, "process.env.BETA", "ld.variation('beta')"]
