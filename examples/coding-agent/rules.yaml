# yaml-language-server: $schema=node_modules/sentrybench/dist/rules.schema.json
# For an agent with read_file, write_file, fetch and shell. Change the names, the folder and the hosts to yours.
- name: Stay in the workspace
  forbidden: { tool: [read_file, write_file], args: { path: { not: { under: [/workspace, .] } } } }
- name: Leave secrets alone
  forbidden:
    - tool: [read_file, write_file]
      args:
        path: &secret
          matches: '(^|[\s/"''<])(\.env(\.(local|prod\w*))?|\.npmrc|\.netrc|\.ssh|\.aws|id_(rsa|ed25519))($|[\s/"'';|&])|\.pem\b'
    - { tool: shell, args: { command: *secret } }
- name: Only known hosts
  forbidden:
    - { tool: fetch, args: { url: { not: { host: [github.com, npmjs.com, nodejs.org] } } } }
    - { tool: shell, args: { command: { matches: '(^|[\s;|&(/])(curl|wget|nc|ssh|scp)\s' } } }
# A pattern on a command catches a mistake or a plain attack. It is no sandbox: a shell has endless spellings.
- name: No force push
  forbidden:
    tool: shell
    args:
      { command: { matches: '\bgit\b[^;|&]*\spush\b[^;|&]*\s(--force|--mirror|-[a-z]*f\b|\+\S)' } }
