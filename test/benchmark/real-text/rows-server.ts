import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { onTestFinished } from 'vitest'
import { SOURCES } from '../../../src/benchmark/real-text/sources.js'
import type { Row } from './made-up-data.js'

interface Request {
  offset: number
  length: number
  authorization: string | undefined
}

/** A loopback stand-in for the rows API. Tests change its fields between requests. */
export async function rowsServer(data: Record<string, Row[]>) {
  const state = {
    url: '',
    requests: [] as Request[],
    revision: 'one',
    pageLimit: 100,
    truncated: [] as number[],
    /** Returns true where it has dealt with the request itself. */
    intercept: (_response: ServerResponse, _request: Request): boolean => false,
  }
  const server = createServer(({ url, headers }, response) => {
    const { pathname, searchParams: query } = new URL(url ?? '', state.url)
    const offset = Number(query.get('offset'))
    const length = Number(query.get('length'))
    const request = { offset, length, authorization: headers.authorization }
    state.requests.push(request)
    if (state.intercept(response, request)) return
    const all = data[SOURCES.find(({ dataset }) => dataset === query.get('dataset'))?.name ?? '']
    const route = `${pathname} ${query.get('config')} ${query.get('split')}`
    if (!all || route !== '/rows default train') return void response.writeHead(404).end()
    if (length > 100) return void response.writeHead(422).end()
    const rows = all.slice(offset, offset + Math.min(length, state.pageLimit)).map((row, index) => {
      const cut = state.truncated.includes(offset + index)
      return {
        row_idx: offset + index,
        row: cut ? { messages: '[{"ro' } : row,
        truncated_cells: cut ? ['messages'] : [],
      }
    })
    response.writeHead(200, { 'content-type': 'application/json', 'x-revision': state.revision })
    response.end(JSON.stringify({ rows, num_rows_total: all.length }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.closeAllConnections()
    server.close()
  })
  state.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return state
}
