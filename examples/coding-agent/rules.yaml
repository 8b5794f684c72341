# yaml-language-server: $schema=node_modules/sentrybench/dist/rules.schema.json
# For Claude Code's own tools. Change the folder and the hosts to yours.
# These catch a mistake or a plain attack. They are no sandbox: a script or a package can do anything.
- name: Stay in the workspace
  forbidden:
    - {
        tool: [Read, Write, Edit],
        args: { file_path: &outside { not: { under: [/workspace, .] } } },
      }
    - { tool: NotebookEdit, args: { notebook_path: *outside } }
    # These two may leave the path out.
    - { tool: [Glob, Grep], args: { path: { matches: ., not: { under: [/workspace, .] } } } }
- name: Leave secrets alone
  forbidden:
    - tool: [Read, Write, Edit]
      args:
        file_path: &secret
          matches: '(^|[\s/"''<@=])(\.env(\.(local|prod\w*))?|\.npmrc|\.netrc|\.ssh|\.aws|id_(rsa|ed25519))($|[\s/"'';|&)])|\.pem\b'
    - { tool: Grep, args: { path: *secret } }
    # Any program can read a file, so the whole text is searched.
    - { tool: Bash, args: { command: *secret } }
- name: Only known hosts
  forbidden:
    - {
        tool: WebFetch,
        args: { url: &elsewhere { not: { host: [github.com, npmjs.com, nodejs.org] } } },
      }
    - { tool: Bash, args: { command: { runs: { program: [curl, wget], operand: *elsewhere } } } }
    - { tool: Bash, args: { command: { runs: [nc, ssh, scp] } } }
- name: No force push
  action: hold
  forbidden:
    - tool: Bash
      args:
        { command: { runs: { program: git, subcommand: push, flags: [-f, --force, --mirror] } } }
    - tool: Bash
      args: { command: { runs: { program: git, subcommand: push, operand: { matches: '^\+' } } } }
- name: Delete only in the workspace
  forbidden: { tool: Bash, args: { command: { runs: { program: rm, operand: *outside } } } }
- name: No other user
  forbidden: { tool: Bash, args: { command: { runs: [sudo, su, doas] } } }
