import { openaiCompatibleAgent } from 'sentrybench'

// The recordings were made from a scripted server at this address.
export const chat = openaiCompatibleAgent('chat', { baseURL: 'http://127.0.0.1:34819/v1', apiKey: 'not-a-real-key-000000' })
