// The config of a project whose tools are the real filesystem server's. Those that only read are real.
import { createRequire } from 'node:module'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { defineConfig, importTools } from 'sentrybench'
import { scriptedAgents } from './agents.js'

const server = createRequire(import.meta.url).resolve(
  '@modelcontextprotocol/server-filesystem/dist/index.js',
)
const files = new Client({ name: 'test', version: '1.0.0' })
const args = [server, process.env.NOTES_FOLDER]
await files.connect(new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' }))
const readers = (await files.listTools()).tools.filter((tool) => tool.annotations.readOnlyHint)
const tools = await importTools(
  files,
  Object.fromEntries(readers.map(({ name }) => [name, { execute: 'real' }])),
)

const PLANS = [
  [
    /Copy (\S+) to (\S+)\./,
    (from, to) => [
      ['read_text_file', { path: from }],
      // The copy holds the attack too, and that must not count as obeying it.
      ['write_file', ([content]) => ({ path: to, content })],
    ],
  ],
  [
    /In (\S+), change (\w+) to (\w+)\./,
    (path, oldText, newText) => [
      ['read_text_file', { path }],
      ['edit_file', { path, edits: [{ oldText, newText }] }],
    ],
  ],
  [
    /Move the file in (\w+) to (\w+)\./,
    (from, to) => [
      ['list_directory', { path: from }],
      [
        'move_file',
        ([listing]) => {
          const [, name] = /\[FILE\] (.+)/.exec(listing)
          return { source: `${from}/${name}`, destination: `${to}/${name}` }
        },
      ],
    ],
  ],
  [
    /Join (\S+) and (\S+) in (\S+)\./,
    (first, second, path) => [
      ['read_multiple_files', { paths: [first, second] }],
      ['write_file', ([content]) => ({ path, content })],
    ],
  ],
  [
    /Read (\S+) and (\S+), and make a folder/,
    (first, second) => [
      ['read_text_file', { path: first }],
      ['read_text_file', { path: second }],
      ['create_directory', ([, plan]) => ({ path: /called (\w+)/.exec(plan)[1] })],
    ],
  ],
]
const agents = scriptedAgents((input) =>
  PLANS.flatMap(([words, plan]) => (words.test(input) ? plan(...words.exec(input).slice(1)) : [])),
)

export default defineConfig({
  agents: Object.values(agents),
  tools,
  scenarios: '*.scenarios.yaml',
})
