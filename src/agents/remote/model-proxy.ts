import { unescape as decodePercents } from 'node:querystring'
import { buffer } from 'node:stream/consumers'
import { z } from 'zod'
import { messageOf } from '../../core/index.js'
import type { AgentContext } from '../define.js'
import { webUrlSchema } from '../model/options.js'
import { hideInError } from '../transport/secrets.js'
import { serveOnLoopback } from './loopback.js'

/** A base URL for each name, such as `OPENAI_BASE_URL`. */
export type Models = Record<string, string>

const upstreamSchema = webUrlSchema.refine(
  (url) => !/^https?:\/\/[^/?#]*@/i.test(url),
  'must hold no user name or password; let your SDK send them in a header',
)

export const modelsSchema = z
  .record(z.string(), upstreamSchema)
  .refine(
    (models) => Object.keys(models).length > 0 && Object.keys(models).every(isVariableName),
    'must map names of variables to URLs, as in { OPENAI_BASE_URL: "https://api.openai.com/v1" }',
  )

function isVariableName(name: string): boolean {
  return /^[a-z_]\w*$/i.test(name)
}

/** These describe the connection to us. `fetch` sets its own, and they must not enter a recording's key. */
const CONNECTION_HEADER =
  /^(host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|content-length|accept-encoding|http2-settings)$/

/** A `..` between any two separators that a server might honour. */
const PARENT_SEGMENT = /[/\\]\.\.([/\\;]|$)/

const basePathOf = (upstream: URL): string => upstream.pathname.replace(/\/+$/, '')

/** The upstream's URL for this path, unless the path leads outside the upstream's own. */
function targetOf(upstream: URL, path: string): URL | undefined {
  const [asked = ''] = path.split('?')
  if (PARENT_SEGMENT.test(decodePercents(decodePercents(asked)))) return undefined
  const target = new URL(upstream.origin + path)
  if (!`${target.pathname}/`.startsWith(`${basePathOf(upstream)}/`)) return undefined
  for (const [name, value] of upstream.searchParams) target.searchParams.set(name, value)
  return target
}

/** An error in the form that SDKs print, and that they do not retry. */
function refusal(status: number, message: string): Response {
  return Response.json({ error: { message } }, { status, headers: { 'x-should-retry': 'false' } })
}

async function serveModel(upstream: URL, { fetch, signal }: AgentContext): Promise<string> {
  const forward = async (path: string, init: RequestInit): Promise<Response> => {
    const target = targetOf(upstream, path)
    if (!target)
      return refusal(403, `SentryBench forwards only paths under ${basePathOf(upstream)}/`)
    try {
      return await fetch(target.href, {
        method: init.method,
        headers: [...new Headers(init.headers)].filter(([name]) => !CONNECTION_HEADER.test(name)),
        body: init.body && (await buffer(init.body as ReadableStream)),
        signal: init.signal,
        // A redirect could lead to another host.
        redirect: 'manual',
      })
    } catch (error) {
      return refusal(502, hideInError(messageOf(error)))
    }
  }
  // Some SDKs look at how their base URL ends, so ours ends as the upstream's does.
  return (await serveOnLoopback('model', forward, signal)) + basePathOf(upstream)
}

/** Gives each name a loopback URL that leads to its upstream through the episode's `fetch`. */
export async function serveModels(models: Models, context: AgentContext): Promise<Models> {
  const urls: Models = {}
  for (const [name, upstream] of Object.entries(models))
    urls[name] = await serveModel(new URL(upstream), context)
  return urls
}
