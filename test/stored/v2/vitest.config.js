import { sentrybench } from 'sentrybench/vitest'

export default { plugins: [sentrybench({ config: process.env.CONFIG })] }
