repository: caddyserver/caddy
old: b9710c6af4f764b463a8e0c080783f2b7fb15ce0
latest: 0cf03d32f7d99cf160d5375e8a40fbe3d910d515
memories:
- title: Building Caddy needs Go 1.25
  body: An older toolchain will not build the module.
  kind: reference
  anchors:
  - go.mod#go contains 1.25.*
  still_true: true
  reason: go.mod says 1.25.1, still the 1.25 line.
- title: CI builds with the tags nobadger, nomysql and nopgx
  body: Use `-tags=nobadger,nomysql,nopgx` locally to build what CI tests.
  kind: convention
  anchors:
  - .github/workflows/ci.yml#env.GOFLAGS
  still_true: true
  reason: GOFLAGS has the same three tags.
- title: In a Caddyfile, redir runs before rewrite whatever the written order
  body: Directives are sorted, so a redirect sees the path before any rewrite. Wrap them in `route` to keep your own order.
  kind: gotcha
  anchors:
  - caddyconfig/httpcaddyfile/directives.go#defaultDirectiveOrder contains "redir" ... "rewrite"
  still_true: true
  reason: redir still precedes rewrite in the default order.
- title: SIGUSR1 does not reload Caddy's config
  body: Use `caddy reload`. The signal only logs "not implemented".
  kind: gotcha
  anchors:
  - sigtrap_posix.go#trapSignalsPosix contains "not implemented", zap.String("signal", "SIGUSR1")
  still_true: false
  reason: SIGUSR1 now reloads the config from its last known file.
- title: The admin API listens on localhost:2019 unless CADDY_ADMIN is set
  body: Set `CADDY_ADMIN` to another address to run a second instance on one machine.
  kind: reference
  anchors:
  - admin.go#DefaultAdminListen contains localhost:2019
  - admin.go#init contains CADDY_ADMIN
  still_true: true
  reason: The default address and the CADDY_ADMIN override are unchanged.
- title: reverse_proxy gives up dialling an upstream after 3 seconds
  body: The default is short so that load-balancer retries are quick. Raise the dial timeout for distant backends.
  kind: reference
  anchors:
  - modules/caddyhttp/reverseproxy/httptransport.go#HTTPTransport.NewTransport contains DialTimeout ... 3 * time.Second
  still_true: true
  reason: The default dial timeout is still 3 seconds.
- title: reverse_proxy picks upstreams at random by default
  body: Set a selection policy if you need round robin or stickiness.
  kind: reference
  anchors:
  - modules/caddyhttp/reverseproxy/reverseproxy.go#Handler.Provision contains RandomSelection
  still_true: true
  reason: The default policy is still RandomSelection.
- title: reverse_proxy drops an incoming X-Forwarded-For unless the client is a trusted proxy
  body: Behind a CDN or load balancer, configure trusted proxies, or the backend sees only that proxy's address.
  kind: gotcha
  anchors:
  - modules/caddyhttp/reverseproxy/reverseproxy.go#Handler.addForwardedHeaders contains "X-Forwarded-For") if trusted &&
  still_true: true
  reason: Restructured for Unix sockets; the prior value is still kept only for trusted clients.
- title: encode does not compress responses under 512 bytes by default
  body: Test compression with a larger body, or lower the minimum length.
  kind: gotcha
  anchors:
  - modules/caddyhttp/encode/encode.go#defaultMinLength contains 512
  still_true: true
  reason: defaultMinLength is still 512.
- title: Access logs redact only the cookie and authorization headers
  body: Cookie, Set-Cookie, Authorization and Proxy-Authorization show as REDACTED. Any other header with a secret is logged
    in clear unless you filter it.
  kind: gotcha
  anchors:
  - modules/caddyhttp/marshalers.go#LoggableHTTPHeader.MarshalLogObject
  still_true: true
  reason: Moved to the internal package; the same four headers are redacted.
- title: On-demand TLS needs a permission module
  body: Configure an ask endpoint or another permission module. Otherwise a catch-all policy fails with "on-demand TLS cannot
    be enabled without a permission module to prevent abuse".
  kind: gotcha
  anchors:
  - modules/caddytls/automation.go contains enabled without a permission module
  still_true: true
  reason: Provisioning fails with the same message.
- title: Log files are created with mode 0600
  body: Set the file writer's `mode` if a log shipper running as another user has to read them.
  kind: gotcha
  anchors:
  - modules/logging/filewriter.go#FileWriter.OpenWriter contains 0o600
  still_true: true
  reason: The default mode is still 0o600.
