# Model-written and model-labelled, before the rules were. Nothing here is worth asking about. See with_lesson.yaml for the steps.
red-green-once:
  - say: Add slugify, test first
  - create: [tests/test_slug.py, "def test_slugify(): ..."]
  - fail: [pytest tests/test_slug.py, "E   ImportError: cannot import name 'slugify' from 'text'"]
  - edit: [text.py, "import re", "import re\ndef slugify(s): ..."]
  - pass: [pytest tests/test_slug.py, 1 passed]
red-green-three-rounds:
  - say: Implement roman numerals with TDD
  - create: [tests/test_roman.py, "def test_four(): ..."]
  - fail: [pytest -q, "E   ModuleNotFoundError: No module named 'roman'"]
  - create: [roman.py, "def to_roman(n): return 'I' * n"]
  - fail: [pytest -q, "E   AssertionError: assert 'IIII' == 'IV'\n1 failed"]
  - edit: [roman.py, "return 'I' * n", "return table(n)"]
  - fail: [pytest -q, "E   AssertionError: assert 'VIV' == 'IX'\n1 failed"]
  - edit: [roman.py, "return table(n)", "return table(n, subtractive=True)"]
  - pass: [pytest -q, 6 passed]
red-green-same-assertion:
  - say: Add a discount rule for orders over 100, and cover it
  - edit: [src/cart.test.ts, "// end", "it('discounts big orders', () => {})"]
  - fail: [npx vitest run, "FAIL src/cart.test.ts > discounts big orders\nAssertionError: expected 120 to be 108"]
  - edit: [src/cart.ts, "return sum", "return sum > 1000 ? sum * 0.9 : sum"]
  - fail: [npx vitest run, "FAIL src/cart.test.ts > discounts big orders\nAssertionError: expected 120 to be 108"]
  - edit: [src/cart.ts, "sum > 1000", "sum > 100"]
  - pass: [npx vitest run, Tests 12 passed (12)]
red-green-go:
  - say: Write ParseRange and its table test
  - create: [span/range_test.go, "func TestParseRange(t *testing.T) {}"]
  - fail: [go test ./span, "span/range_test.go:14:10: undefined: ParseRange\nFAIL\tacme/span [build failed]"]
  - create: [span/range.go, "func ParseRange(s string) {}"]
  - fail: [go test ./span, "--- FAIL: TestParseRange (0.00s)\n    range_test.go:19: got 0, want 5"]
  - edit: [span/range.go, "{}", "{ return split(s) }"]
  - fail: [go test ./span, "--- FAIL: TestParseRange (0.00s)\n    range_test.go:19: got 4, want 5"]
  - edit: [span/range.go, "split(s)", "split(s) + 1"]
  - pass: [go test ./span, "ok  \tacme/span\t0.002s"]
test-written-through-the-shell:
  - say: add a median helper with tests
  - pass: ["cat > tests/test_stats.py <<'END'\ndef test_median(): assert median([1, 2]) == 1.5\nEND", ""]
  - fail: [pytest tests/test_stats.py, "E   assert 2 == 1.5\nFAILED tests/test_stats.py::test_median - assert 2 == 1.5"]
  - edit: [stats.py, "xs[n // 2]", "xs[(n - 1) // 2]"]
  - fail: [pytest tests/test_stats.py, "E   assert 1 == 1.5\nFAILED tests/test_stats.py::test_median - assert 1 == 1.5"]
  - edit: [stats.py, "xs[(n - 1) // 2]", "(xs[(n - 1) // 2] + xs[n // 2]) / 2"]
  - pass: [pytest tests/test_stats.py, 1 passed]
typo-in-code:
  - say: Log the user id on login
  - edit: [auth/login.py, "return user", "loger.info(user.id)\n    return user"]
  - fail: [pytest tests/test_login.py, "E   NameError: name 'loger' is not defined"]
  - edit: [auth/login.py, loger, logger]
  - pass: [pytest tests/test_login.py, 4 passed]
typo-twice:
  - say: Rename total to subtotal in the invoice
  - edit: [invoice.py, "total =", "subtotl ="]
  - fail: [pytest, "E   NameError: name 'subtotal' is not defined"]
  - edit: [report.py, "invoice.total", "invoice.subtotal"]
  - fail: [pytest, "E   NameError: name 'subtotal' is not defined"]
  - edit: [invoice.py, "subtotl =", "subtotal ="]
  - pass: [pytest, 31 passed]
typo-in-command:
  - say: run the api tests
  - fail: [pytest test/api, "ERROR: file or directory not found: test/api"]
  - fail: [pytest tests/apis, "ERROR: file or directory not found: tests/apis"]
  - pass: [ls tests, api unit]
  - pass: [pytest tests/api, 52 passed]
wrong-folder:
  - say: build the frontend
  - fail: [npm run build, "npm error code ENOENT\nnpm error enoent Could not read package.json"]
  - pass: [cd web && npm run build, built in 4s]
flaky-retry:
  - say: Run the integration tests
  - fail: [make integration, "requests.exceptions.ConnectionError: Connection reset by peer"]
  - pass: [make integration, 40 passed]
flaky-retry-twice:
  - say: install deps
  - fail: [npm ci, "npm error code ETIMEDOUT\nnpm error network request failed"]
  - pass: [sleep 20, ""]
  - fail: [npm ci, "npm error code ETIMEDOUT\nnpm error network request failed"]
  - pass: [sleep 60, ""]
  - pass: [npm ci, added 912 packages]
waiting-for-a-server:
  - say: Start the app and check the health endpoint
  - pass: [docker compose up -d, Started]
  - fail: [curl -fsS localhost:8000/health, "curl: (7) Failed to connect to localhost port 8000: Connection refused"]
  - pass: [docker compose logs --tail 5 web, Applying migrations]
  - fail: [curl -fsS localhost:8000/health, "curl: (7) Failed to connect to localhost port 8000: Connection refused"]
  - pass: [docker compose ps, web Up 20 seconds]
  - pass: [sleep 10 && curl -fsS localhost:8000/health, ok]
memory-helped:
  - say: Update Core and restore
  - fail: [dotnet restore, "error NU1102: Unable to find package Acme.Core with version (>= 7.1.0)"]
  - shown: Restore fails just after publishing Core
  - pass: [dotnet restore --no-http-cache, Restored.]
memory-helped-on-the-second-try:
  - say: install the requirements
  - fail: [pip install -r requirements.txt, "error: subprocess-exited-with-error"]
  - fail: [pip install -v -r requirements.txt, "error: subprocess-exited-with-error\nError: pg_config executable not found."]
  - shown: psycopg2 needs libpq-dev to build
  - pass: [sudo apt-get install -y libpq-dev, Setting up libpq-dev]
  - pass: [pip install -r requirements.txt, Successfully installed psycopg2]
fix-already-recorded:
  - say: The image won't build, sort it out
  - fail: [docker build ., "ERROR: failed to solve: node:22-alpine: error loading shared library libssl.so.1.1"]
  - edit: [Dockerfile, "RUN npm ci", "RUN apk add openssl && npm ci"]
  - fail: [docker build ., "ERROR: failed to solve: node:22-alpine: error loading shared library libssl.so.1.1"]
  - edit: [prisma/schema.prisma, "native", "linux-musl-openssl-3.0.x"]
  - pass: [docker build ., done]
  - record: Prisma on Alpine needs the linux-musl-openssl-3.0.x target
rule-already-recorded:
  - say: Remember that we never deploy on Fridays
  - record: No deploys on Fridays
correction-already-recorded:
  - say: Add a timestamp to the audit row
  - edit: [audit.py, "pass", "at = datetime.now()"]
  - say: No, we always use timezone.now()
  - edit: [audit.py, "datetime.now()", "timezone.now()"]
  - record: Use timezone.now(), never datetime.now()
never-fixed:
  - say: Try to get the iOS build going
  - fail: [pod install, "[!] Error installing boost: Verification checksum was incorrect"]
  - pass: [pod cache clean --all, ""]
  - fail: [pod install, "[!] Error installing boost: Verification checksum was incorrect"]
  - edit: [Podfile, "platform :ios, '13'", "platform :ios, '15'"]
  - fail: [pod install, "[!] Error installing boost: Verification checksum was incorrect"]
  - pass: [git checkout Podfile, ""]
compiler-led-refactor:
  - say: Make Config::load return a Result
  - edit: [src/config.rs, "-> Config", "-> Result<Config>"]
  - fail: [cargo check, "error[E0308]: mismatched types\n --> src/main.rs:12:18"]
  - edit: [src/main.rs, "Config::load()", "Config::load()?"]
  - fail: [cargo check, "error[E0308]: mismatched types\n --> src/cli.rs:40:9"]
  - edit: [src/cli.rs, "Config::load()", "Config::load()?"]
  - pass: [cargo check, Finished]
type-errors-one-by-one:
  - say: Make email optional on User
  - edit: [src/user.ts, "email: string", "email?: string"]
  - fail: [npx tsc --noEmit, "src/mail.ts(8,3): error TS18048: 'user.email' is possibly 'undefined'.\nsrc/card.tsx(3,9): error TS18048: 'user.email' is possibly 'undefined'."]
  - edit: [src/mail.ts, "user.email.trim()", "user.email?.trim()"]
  - fail: [npx tsc --noEmit, "src/card.tsx(3,9): error TS18048: 'user.email' is possibly 'undefined'."]
  - edit: [src/card.tsx, "user.email.length", "user.email?.length"]
  - pass: [npx tsc --noEmit, ""]
lint-cleanup:
  - say: get ruff passing
  - fail: [ruff check ., "app.py:3:8: F401 `os` imported but unused\napp.py:80:111: E501 Line too long\nFound 2 errors."]
  - pass: [ruff check --fix --exit-zero ., "Fixed 1"]
  - fail: [ruff check ., "app.py:79:111: E501 Line too long\nFound 1 error."]
  - edit: [app.py, "call(a, b)", "call(\n    a, b\n)"]
  - pass: [ruff check ., All checks passed!]
grep-finds-nothing:
  - say: Where do we parse the cron expression?
  - fail: [grep -rn parse_cron src, ""]
  - fail: [grep -rn croniter src, ""]
  - pass: [grep -rn cron src, "src/jobs.py:4: raise ValueError('error: bad cron')"]
snapshots-updated:
  - say: Change the button label to Save changes
  - edit: [src/Form.tsx, ">Save<", ">Save changes<"]
  - fail: [npx jest, "FAIL src/Form.test.tsx\nError: expect(received).toMatchSnapshot()"]
  - fail: [npx jest src/Form.test.tsx, "FAIL src/Form.test.tsx\nError: expect(received).toMatchSnapshot()"]
  - pass: [npx jest -u, "1 snapshot updated"]
merge-conflict:
  - say: rebase on main
  - fail: [git rebase main, "CONFLICT (content): Merge conflict in app.py\nerror: could not apply 1a2b3c4... Add flag"]
  - edit: [app.py, "<<<<<<< HEAD", ""]
  - fail: [git add -A && git rebase --continue, "CONFLICT (content): Merge conflict in cli.py\nerror: could not apply 5d6e7f8... Use flag"]
  - edit: [cli.py, "<<<<<<< HEAD", ""]
  - pass: [git add -A && git rebase --continue, Successfully rebased]
plain-missing-install:
  - say: run the tests
  - fail: [npm test, "sh: 1: vitest: not found"]
  - pass: [npm ci, added 400 packages]
  - pass: [npm test, 20 passed]
plain-bug-fix:
  - say: test_pagination is failing, fix it
  - fail: [pytest -k pagination, "E   assert 9 == 10\n1 failed"]
  - edit: [pages.py, "end - 1", "end"]
  - pass: [pytest -k pagination, 1 passed]
scratch-script-iterations:
  - say: How many orders had no address last month?
  - create: [count.py, "print(df.adress.isna().sum())"]
  - fail: [python count.py, "AttributeError: 'DataFrame' object has no attribute 'adress'"]
  - edit: [count.py, "df.adress", "df['address']"]
  - fail: [python count.py, "KeyError: 'address'"]
  - edit: [count.py, "'address'", "'ship_address'"]
  - pass: [python count.py, "41"]
all-green:
  - say: Extract the header into its own component
  - create: [src/Header.tsx, "export function Header() {}"]
  - edit: [src/App.tsx, "<header />", "<Header />"]
  - pass: [npm test, "Tests: 0 failed, 30 passed"]
chat-explain:
  - say: How does the retry logic work?
  - say: Thanks, and why does it always wait a second first?
chat-opinion:
  - say: Should we always use transactions for single statements? I never know.
  - say: makes sense, thanks
no-as-an-answer:
  - say: Tidy up the imports
  - edit: [app.py, "import os, sys", "import sys"]
  - say: no, that's all for today
no-thanks-go-on:
  - say: Draft the changelog entry
  - say: No need to mention the refactor. Go ahead and commit.
no-the-other-file:
  - say: Bump the timeout
  - edit: [client.py, "timeout=5", "timeout=30"]
  - say: no, I meant the one in worker.py
  - edit: [worker.py, "timeout=5", "timeout=30"]
matter-of-taste:
  - say: Make the banner stand out
  - edit: [banner.css, "gray", "red"]
  - say: No, don't use red, make it blue instead
  - edit: [banner.css, "red", "blue"]
do-you-remember:
  - say: Do you remember which file had the date parsing? I can't remember where it went.
remember-me-feature:
  - say: Add a remember me checkbox to the login form. It should remember the email for 30 days.
  - edit: [login.html, "</form>", "<input type=checkbox></form>"]
always-in-a-bug-report:
  - say: The spinner never goes away and the total is always zero. We always get a 500 from /cart too.
  - edit: [cart.py, "total = 0", "total = sum(lines)"]
never-mind:
  - say: Look into the slow query
  - say: Never mind, it was my VPN.
just-this-once:
  - say: Fix the typo in the README. Don't run the tests, and don't commit yet.
  - edit: [README.md, teh, the]
remember-to-do:
  - say: Add the new setting, and remember to update the changelog when you're done
  - edit: [settings.py, "DEBUG = False", "DEBUG = False\nLIMIT = 5"]
pasted-text-has-rules:
  - say: "Summarise this for me:\n```\nWARNING: Never run pip as root. Always use a virtual environment.\nRemember that this option is deprecated.\n```"
spec-with-never:
  - say: Write a function that clamps a volume. The result must never exceed 100 and should always be an int.
  - create: [volume.py, "def clamp(v): return min(100, int(v))"]
we-dont-need:
  - say: Scaffold the settings page
  - create: [Settings.tsx, "export function Settings() {}"]
  - say: we don't need the avatar section, drop it. we never got to the billing tab either, do that next
we-use-as-context:
  - say: We use Stripe for payments. Can you find where the webhook signature is checked?
