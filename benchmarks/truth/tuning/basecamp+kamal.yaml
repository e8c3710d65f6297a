repository: basecamp/kamal
old: 3cf510bc8f2b9ff48487ef1e9ee787e149bd7814
latest: eee0083b38661c3707c6b6052cc89e85038a096c
memories:
- title: deploy.yml is run through ERB and loaded unsafely
  body: So anchors and aliases work, and so does any Ruby. Never load a config that you do not trust.
  kind: gotcha
  anchors:
  - lib/kamal/configuration.rb#Kamal.Configuration.load_config_file contains ERB.new(
  - lib/kamal/configuration.rb#Kamal.Configuration.load_config_file contains :unsafe_load
  still_true: true
  reason: It still uses ERB and unsafe_load.
- title: A destination's file is deep-merged over deploy.yml
  body: Hashes merge, but arrays such as host lists are replaced.
  kind: reference
  anchors:
  - lib/kamal/configuration.rb#Kamal.Configuration.load_config_files contains deep_merge!
  still_true: true
  reason: It still deep-merges.
- title: Deploys time out after 30 seconds by default
  body: Raise deploy_timeout for an app that boots slowly. drain_timeout is 30 as well.
  kind: reference
  anchors:
  - lib/kamal/configuration.rb#Kamal.Configuration.deploy_timeout contains || 30
  - lib/kamal/configuration.rb#Kamal.Configuration.drain_timeout contains || 30
  still_true: true
  reason: Both defaults are the same.
- title: service, image and registry are always required
  body: A config without one fails with "Missing required configuration for", so even a minimal fixture needs all three.
  kind: gotcha
  anchors:
  - lib/kamal/configuration.rb#Kamal.Configuration.ensure_required_keys_present contains %i[ service image registry ]
  still_true: false
  reason: With a local registry, image may now be left out.
- title: kamal-proxy must be at least v0.9.0
  body: MINIMUM_VERSION is also the image tag that is booted. Many tests' expected commands include it.
  kind: reference
  anchors:
  - lib/kamal/configuration/proxy/boot.rb#Kamal.Configuration.Proxy.Boot.MINIMUM_VERSION
  still_true: false
  reason: The minimum is now v0.9.2.
- title: .kamal/secrets is not read when a destination is given
  body: Only secrets-common and that destination's own file are. Put shared values in secrets-common.
  kind: gotcha
  anchors:
  - lib/kamal/secrets.rb#Kamal.Secrets.secrets_filenames
  still_true: true
  reason: The folder can be configured now, but the same two files are read.
- title: Secrets are fetched under a mutex
  body: Loading them can prompt for a password, and hosts run in threads, so it must happen once.
  kind: decision
  anchors:
  - lib/kamal/secrets.rb#Kamal.Secrets contains @mutex.synchronize
  still_true: true
  reason: The mutex is still held.
- title: An SSH proxy without a user connects as root
  body: ssh.user does not apply to the jump host. Write user@host.
  kind: gotcha
  anchors:
  - lib/kamal/configuration/ssh.rb#Kamal.Configuration.Ssh.proxy contains "root@#{proxy}"
  still_true: true
  reason: It still defaults to root.
- title: ssh.key_data takes the private key itself
  body: It is passed on as written, and is not looked up in the secrets as a registry password is.
  kind: gotcha
  anchors:
  - lib/kamal/configuration/ssh.rb#Kamal.Configuration.Ssh.key_data
  still_true: false
  reason: It is now looked up in the secrets.
- title: At most 30 SSH connections start at once
  body: Lower sshkit.max_concurrent_starts if a bastion drops connections.
  kind: reference
  anchors:
  - lib/kamal/configuration/sshkit.rb#Kamal.Configuration.Sshkit.max_concurrent_starts contains "max_concurrent_starts", 30
  still_true: true
  reason: The default is the same.
- title: A percentage boot limit counts accessory hosts too
  body: It is taken of all_hosts, so batches can be larger than expected.
  kind: gotcha
  anchors:
  - lib/kamal/configuration/boot.rb#Kamal.Configuration.Boot.initialize contains config.all_hosts.count
  still_true: true
  reason: It still counts all hosts.
- title: Builds use a fresh git clone, without uncommitted changes
  body: Set builder.context to build from the working folder.
  kind: gotcha
  anchors:
  - lib/kamal/configuration/builder.rb#Kamal.Configuration.Builder.git_clone?
  still_true: true
  reason: The condition is the same.
- title: The deploy lock is a directory on the server
  body: mkdir takes it atomically, and it is named for the service and destination. It never expires, so use `kamal lock release` after a crash.
  kind: reference
  anchors:
  - lib/kamal/commands/lock.rb#Kamal.Commands.Lock.acquire contains :mkdir, lock_dir
  - lib/kamal/commands/lock.rb#Kamal.Commands.Lock.lock_dir contains config.service, config.destination
  still_true: true
  reason: The lock is the same.
- title: Other roles wait for the first healthy primary container
  body: A barrier holds them, and if the primary role fails to boot they never start.
  kind: reference
  anchors:
  - lib/kamal/cli/app/boot.rb#Kamal.Cli.App.Boot.run
  still_true: true
  reason: The barrier is the same.
- title: A container with no health check is trusted after seven seconds
  body: For a role without the proxy, the poller sleeps for readiness_delay and checks that it still runs.
  kind: reference
  anchors:
  - lib/kamal/cli/healthcheck/poller.rb#Kamal.Cli.Healthcheck.Poller.wait_for_healthy contains sleep readiness_delay
  - lib/kamal/configuration.rb#Kamal.Configuration.readiness_delay contains || 7
  still_true: true
  reason: The delay and the check are the same.
- title: The pre-deploy hook runs after the image is built
  body: deploy builds and pushes first, then takes the lock and runs the hook. Use pre-build to stop a build.
  kind: gotcha
  anchors:
  - lib/kamal/cli/main.rb#Kamal.Cli.Main.deploy
  still_true: true
  reason: The order is the same.
