repository: charmbracelet/crush
old: 4d20906ed5acd3a25ac6315c8aba2da268ad0c48
latest: 37f36e93824e5c4f892e4a817f7f628e2682fe14
memories:
- title: Building Crush needs Go 1.25
  body: 'Install a Go 1.25 toolchain: that is the version which the module asks for.'
  kind: reference
  anchors:
  - go.mod#go contains 1.25.*
  still_true: false
  reason: go.mod now asks for 1.26.6.
- title: Format Go code with gofumpt
  body: Run `task fmt` before committing. It uses gofumpt, which is stricter than gofmt.
  kind: convention
  anchors:
  - Taskfile.yaml#tasks.fmt contains gofumpt -w
  still_true: true
  reason: task fmt still runs gofumpt -w.
- title: Regenerate schema.json after changing the config structs
  body: Run `task schema`. The file is generated, so do not edit it by hand.
  kind: how-to
  anchors:
  - Taskfile.yaml#tasks.schema contains > schema.json
  still_true: true
  reason: task schema still writes schema.json.
- title: Crush is built without cgo
  body: Choose pure Go dependencies. The tasks set CGO_ENABLED to 0.
  kind: decision
  anchors:
  - Taskfile.yaml#env.CGO_ENABLED
  still_true: true
  reason: The Taskfile still sets CGO_ENABLED to 0.
- title: Database migrations are applied by goose on connecting
  body: Add a goose migration and start the app; there is no separate step to migrate.
  kind: reference
  anchors:
  - internal/db/connect.go#Connect contains goose.Up
  still_true: true
  reason: Connect still calls goose.Up.
- title: The SQLite database runs in WAL mode
  body: When copying crush.db to debug a session, take its -wal file too, or recent writes will be missing.
  kind: gotcha
  anchors:
  - internal/db/connect.go#Connect contains journal_mode ... WAL
  - internal/db/connect.go#Connect contains "crush.db"
  still_true: true
  reason: The pragmas moved to a map, but the mode is still WAL and the file crush.db.
- title: The bash tool refuses curl, wget and sudo
  body: 'Do not write prompts that rely on these commands: they are on the banned list.'
  kind: gotcha
  anchors:
  - internal/llm/tools/bash.go#bannedCommands contains "curl"
  - internal/llm/tools/bash.go#bannedCommands contains "wget"
  - internal/llm/tools/bash.go#bannedCommands contains "sudo"
  still_true: true
  reason: All three are still banned, now in internal/agent/tools/bash.go.
- title: Commands in the bash tool time out after one minute by default
  body: The model must pass a timeout for longer commands, and can ask for ten minutes at most.
  kind: reference
  anchors:
  - internal/llm/tools/bash.go#DefaultTimeout contains 1 * 60 * 1000
  - internal/llm/tools/bash.go#MaxTimeout contains 10 * 60 * 1000
  still_true: false
  reason: The timeout parameter is gone; after 60 seconds a command becomes a background job.
- title: Output of the bash tool is cut to 30000 characters
  body: Send long output to a file and read it in parts, since the model does not see more than that.
  kind: reference
  anchors:
  - internal/llm/tools/bash.go#MaxOutputLength contains 30000
  still_true: true
  reason: MaxOutputLength is still 30000 and still applied.
- title: The view tool refuses files over 250 KB
  body: Search larger files instead of viewing them.
  kind: reference
  anchors:
  - internal/llm/tools/view.go#MaxReadSize contains 250 * 1024
  still_true: false
  reason: The limit is now 200 KB, and for text it applies to the section read, not the file.
- title: Crush also loads CLAUDE.md, AGENTS.md and .cursorrules as context
  body: 'When unexpected instructions show up in the prompt, look in these files: they are among the default context paths.'
  kind: gotcha
  anchors:
  - internal/config/config.go#defaultContextPaths contains "CLAUDE.md"
  - internal/config/config.go#defaultContextPaths contains "AGENTS.md"
  - internal/config/config.go#defaultContextPaths contains ".cursorrules"
  still_true: true
  reason: All three are still among the default context paths.
- title: Set CATWALK_URL to try another provider catalogue
  body: The list of known providers and models comes from Catwalk. Point this variable at a local instance to test changes
    to it.
  kind: how-to
  anchors:
  - internal/config/provider.go#Providers contains "CATWALK_URL"
  still_true: true
  reason: CATWALK_URL still overrides the address of the catalogue.
- title: The edit tool refuses a file that changed since it was last read
  body: View the file again, then edit. The error says that it "has been modified since it was last read".
  kind: gotcha
  anchors:
  - internal/llm/tools/edit.go#editTool.replaceContent contains modified since
  still_true: true
  reason: The check and its message are still in edit.go, which moved.
