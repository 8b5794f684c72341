import { newCommand } from './command.js'
import { command as build } from './corpus-build.js'

export const command = newCommand('corpus').addCommand(build)
