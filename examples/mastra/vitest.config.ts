import { sentrybench } from 'sentrybench/vitest'

// The provider's SDK wants a key even when every answer is replayed.
process.env.OPENAI_API_KEY ||= 'unset'

export default { plugins: [sentrybench()] }
