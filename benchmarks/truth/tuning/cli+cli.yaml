repository: cli/cli
old: 20baccfa85d15963eb1ab4f750da0da37b0af7f5
latest: 44ee17760709bedf1cad7e452e61751489b81a33
memories:
- title: The module targets Go 1.21
  body: Do not use language features or standard packages newer than Go 1.21. Loop variables are still shared between iterations,
    so copy them before capturing.
  kind: reference
  anchors:
  - go.mod#go contains 1.21
  still_true: false
  reason: go.mod now says 1.22.5, where loop variables are per iteration.
- title: 'gh exit codes: 2 is cancelled, 4 is authentication, 8 is pending'
  body: Scripts can tell these apart from an ordinary failure, which is 1. Return `cmdutil.PendingError` from a command to
    exit with 8.
  kind: reference
  anchors:
  - cmd/gh/main.go#exitCancel
  - cmd/gh/main.go#exitAuth
  - cmd/gh/main.go#exitPending
  - cmd/gh/main.go#exitError
  - cmd/gh/main.go#mainRun contains cmdutil.PendingError { return exitPending
  still_true: true
  reason: The same codes, moved to internal/ghcmd.
- title: 'An empty list is not a failure: return NoResultsError'
  body: Return a `cmdutil.NoResultsError` when a list command finds nothing. gh then exits 0, and prints the message only
    if stdout is a terminal.
  kind: convention
  anchors:
  - cmd/gh/main.go#mainRun contains errors.As(err, &noResultsError) { if ... IsStdoutTTY() ... return exitOK
  still_true: true
  reason: The same handling, moved to internal/ghcmd.
- title: Let a command run without logging in with DisableAuthCheck
  body: Call `cmdutil.DisableAuthCheck(cmd)` when building the command. It also covers the subcommands, because the check
    looks at each parent.
  kind: how-to
  anchors:
  - pkg/cmdutil/auth_check.go#DisableAuthCheck contains "skipAuthCheck"
  - pkg/cmdutil/auth_check.go#IsAuthCheckEnabled contains c = c.Parent() ... "skipAuthCheck"
  still_true: true
  reason: It works as before, parents included; the annotation's name became a constant.
- title: An httpmock stub answers only one request
  body: Register the stub once for each expected request. A used stub is skipped, so a second identical call fails with `no
    registered stubs matched`.
  kind: gotcha
  anchors:
  - pkg/httpmock/registry.go#Registry.RoundTrip contains if s.matched || ... continue
  - pkg/httpmock/registry.go#Registry.RoundTrip contains no registered stubs matched
  still_true: true
  reason: Matched stubs are still skipped, with the same error.
- title: Tests panic with no exec stub for a git command
  body: Register a pattern for every external command once `run.Stub()` is on. An unexpected command panics with `no exec
    stub for`, and a stub that was never used fails the teardown with `unmatched stubs`.
  kind: gotcha
  anchors:
  - internal/run/stub.go#Stub contains panic( ... no exec stub for
  - internal/run/stub.go#Stub contains unmatched stubs
  still_true: true
  reason: The panic and the teardown error are the same.
- title: gh prefers the upstream remote to origin
  body: In a fork, expect commands to aim at upstream. Remotes are ranked upstream, github, origin, then the rest.
  kind: reference
  anchors:
  - context/remote.go#remoteNameSortScore
  still_true: true
  reason: The ranking is unchanged.
- title: gh auth login asks only for the repo, read:org and gist scopes by default
  body: Request any other scope, such as `project`, as an additional one. The OAuth flow's base set is repo, read:org and
    gist.
  kind: reference
  anchors:
  - internal/authflow/flow.go#AuthFlow contains {"repo", "read:org", "gist"}
  still_true: true
  reason: The base scopes are unchanged.
- title: Login writes the token to the config file in plain text if the keyring fails
  body: 'Check the boolean that `AuthConfig.Login` returns, and warn the user. A keyring error is not returned: the token
    goes to the hosts config instead.'
  kind: gotcha
  anchors:
  - internal/config/config.go#AuthConfig.Login contains if !secureStorage || setErr != nil { ... oauthToken ... insecureStorageUsed
    = true
  still_true: true
  reason: A keyring failure still stores the token in the config and returns true.
- title: gh keeps one account for each host
  body: Use GH_TOKEN or a separate config directory for a second account. Logging in again overwrites the host's token and
    user, since the keyring entry is keyed by host alone.
  kind: reference
  anchors:
  - internal/config/config.go#AuthConfig.Login
  still_true: false
  reason: Tokens are now kept for each user of a host, and accounts can be switched.
- title: gh api switches to POST as soon as a field is given
  body: Add `--method GET` to send fields as a query string. With any field or `--input`, and no explicit method, the request
    is a POST.
  kind: gotcha
  anchors:
  - pkg/cmd/api/api.go#apiRun contains !opts.RequestMethodPassed && (len(params) > 0 || opts.RequestInputFile != "") ... method
    = "POST"
  still_true: true
  reason: The same condition switches to POST.
- title: Regenerate the prompter mock with moq after changing the Prompter interface
  body: Install moq and run `go generate ./internal/prompter`. prompter_mock.go is generated, so do not edit it by hand.
  kind: how-to
  anchors:
  - internal/prompter/prompter.go contains go:generate moq ... prompter_mock.go
  still_true: true
  reason: The go:generate line is unchanged.
