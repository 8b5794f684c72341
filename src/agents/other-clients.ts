import { subscribe } from 'node:diagnostics_channel'
import http from 'node:http'
import http2 from 'node:http2'
import https from 'node:https'
import { syncBuiltinESMExports } from 'node:module'
import { attempt } from 'es-toolkit'
import { MODEL_PATH } from './transport/request.js'

const PROVIDER_URL = /(anthropic|openai)\.com\S*\/(messages|responses)\/?$/

/** A URL, the options of a request, or the headers of one in HTTP/2. */
type Target = Record<string, string | undefined>

function addressOf(given: unknown): string {
  const { href, hostname, host, origin, path, ':path': h2Path } = Object(given) as Target
  const parts = [hostname ?? host ?? origin, path ?? h2Path]
  return (typeof given === 'string' ? given : (href ?? parts.join(''))).replace(/\?.*/, '')
}

/**
 * Tells `notice` of each model request that does not use the global `fetch`, as those of Bedrock's SDK do not.
 * If it throws, the request is not sent, unless the client is undici, which can only be watched.
 */
export function watchOtherClients(notice: (address: string) => void): void {
  function look(...given: unknown[]): void {
    const address = given.map(addressOf).find((it) => MODEL_PATH.test(it) || PROVIDER_URL.test(it))
    if (address) notice(address)
  }
  function watch(client: { request: (...given: never[]) => unknown }): void {
    client.request = new Proxy(client.request, {
      apply(request, self, given: never[]) {
        look(...given)
        return request.apply(self, given)
      },
    })
  }
  watch(http)
  watch(https)
  http2.connect = new Proxy(http2.connect, {
    apply(connect, self, given) {
      const session = Reflect.apply(connect, self, given) as http2.ClientHttp2Session
      watch(session)
      return session
    },
  })
  syncBuiltinESMExports()
  subscribe('undici:request:create', (event) => void attempt(() => look(Object(event).request)))
}
