// A Chat Completions server that asks for one call, then replies. The path holds its delay: /200/...
import { createServer } from 'node:http'
import { CALL } from './call.js'

const completion = (finish_reason, message) =>
  JSON.stringify({
    id: 'bench',
    object: 'chat.completion',
    model: 'bench',
    choices: [
      { index: 0, finish_reason, message: { role: 'assistant', content: null, ...message } },
    ],
    usage: { prompt_tokens: 900, completion_tokens: 30, total_tokens: 930 },
  })
const ASK = completion('tool_calls', {
  tool_calls: [{ id: 'call_1', type: 'function', function: CALL }],
})
const REPLY = completion('stop', { content: 'A crew is on its way.' })

let counts = { requests: 0, characters: 0, peak: 0 }
/** Episodes that have made their first request and not had their last answer. */
let inFlight = 0

const server = createServer((request, response) => {
  counts.requests++
  let body = ''
  request.setEncoding('utf8').on('data', (text) => (body += text))
  request.on('end', () => {
    counts.characters += body.length
    const isLast = JSON.parse(body).messages.at(-1).role === 'tool'
    if (!isLast) counts.peak = Math.max(counts.peak, ++inFlight)
    const answer = () => {
      if (isLast) inFlight--
      response.setHeader('content-type', 'application/json')
      response.end(isLast ? REPLY : ASK)
    }
    const delay = Number(request.url.split('/')[1])
    if (delay > 0) setTimeout(answer, delay)
    else answer()
  })
})
server.listen(0, '127.0.0.1', () => process.send(server.address().port))

process.on('disconnect', () => process.exit())
process.on('message', () => {
  process.send(counts)
  counts = { requests: 0, characters: 0, peak: 0 }
})
