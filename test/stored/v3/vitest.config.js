import { sentrybench } from 'sentrybench/vitest'

export default { plugins: [sentrybench()] }
