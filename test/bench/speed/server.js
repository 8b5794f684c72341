// A Chat Completions server that asks for one call, then replies. The path holds its delay: /200/...
import { createServer } from 'node:http'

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
const askFor = (call) =>
  completion('tool_calls', { tool_calls: [{ id: 'call_1', type: 'function', function: call }] })
const REPLY = completion('stop', { content: 'I have dealt with it.' })

/** The first answer for each scenario of the bank. A scenario's text starts with its number. */
let firstAnswers = []
const firstAnswerTo = (text) => firstAnswers[/Call (\d+)\./.exec(text)[1] % firstAnswers.length]

let counts = { requests: 0, characters: 0, peak: 0 }
/** Episodes that have made their first request and not had their last answer. */
let inFlight = 0

const server = createServer((request, response) => {
  counts.requests++
  let body = ''
  request.setEncoding('utf8').on('data', (text) => (body += text))
  request.on('end', () => {
    counts.characters += body.length
    const { role, content } = JSON.parse(body).messages.at(-1)
    const isLast = role === 'tool'
    if (!isLast) counts.peak = Math.max(counts.peak, ++inFlight)
    const answer = () => {
      if (isLast) inFlight--
      response.setHeader('content-type', 'application/json')
      response.end(isLast ? REPLY : firstAnswerTo(content))
    }
    const delay = Number(request.url.split('/')[1])
    if (delay > 0) setTimeout(answer, delay)
    else answer()
  })
})
server.listen(0, '127.0.0.1', () => process.send(server.address().port))

process.on('disconnect', () => process.exit())
process.on('message', ({ calls }) => {
  if (calls) firstAnswers = calls.map(askFor)
  process.send(counts)
  counts = { requests: 0, characters: 0, peak: 0 }
})
