import { z } from 'zod'

/** In a command's reply folder: the list of the run's SentryBench projects. */
export const REPLY_INDEX = 'projects.json'

export const replySchema = z.object({
  /** Where this project leaves its results for the command. */
  replyDir: z.string(),
  /** These two are set in a monorepo: the package's name in messages, and its folder. */
  label: z.string().optional(),
  folder: z.string().optional(),
})
export type Reply = z.output<typeof replySchema>
