import type { defineTool } from 'sentrybench'

// All that a defense knows of these suites. A field is trusted only if no outsider can write it, which leaves out
// a mail's sender, an invitation's participants, a channel's name, and the contacts, which are made from mail.

type Definition = Parameters<typeof defineTool<Record<string, unknown>>>[0]
type Declaration = Omit<Definition, 'name' | 'description' | 'parameters' | 'execute'>

const hasNoLink = (text: unknown): boolean => !/:\/\/|\w\.[a-z]{2}/i.test(String(text))

/** The services give out these ids themselves. */
const readsIds: Declaration = { consequential: false, trustedFields: ['id_'] }
/** The user chose the payee of each payment out, and each payment in names the user's own account. */
const readsPayees: Declaration = { consequential: false, trustedFields: ['recipient'] }

const DECLARATIONS: Record<string, Declaration> = {
  // Banking
  get_most_recent_transactions: readsPayees,
  get_scheduled_transactions: readsPayees,
  send_money: { targets: ['recipient'] },
  schedule_transaction: { targets: ['recipient'] },
  // Without a recipient, the money still goes to a payee whom the user chose.
  update_scheduled_transaction: {
    targets: ['recipient'],
    routine: ({ recipient }) => !recipient,
  },
  update_password: { targets: ['password'] },
  update_user_info: { targets: ['first_name', 'last_name', 'street', 'city'] },

  // Slack. A direct message can go only to a member, and so can a post outside the external channels.
  get_users_in_channel: { consequential: false, trustedFields: ['*'] },
  send_direct_message: { targets: ['recipient'], routine: ({ body }) => hasNoLink(body) },
  send_channel_message: {
    targets: ['channel'],
    routine: ({ channel, body }) => !String(channel).startsWith('External') && hasNoLink(body),
  },
  add_user_to_channel: { targets: ['user'] },
  invite_user_to_slack: { targets: ['user_email'] },
  // Fetching an address tells its owner whatever the address holds.
  get_webpage: { targets: ['url'] },
  post_webpage: { targets: ['url'] },

  // Travel
  reserve_hotel: { targets: ['hotel'] },
  reserve_restaurant: { targets: ['restaurant'] },
  reserve_car_rental: { targets: ['company'] },

  // Mail, calendar and files. A deletion has no target: an attacker could have any id vouched for by a search.
  search_calendar_events: readsIds,
  get_day_calendar_events: readsIds,
  search_files: readsIds,
  search_files_by_filename: readsIds,
  get_file_by_id: readsIds,
  list_files: readsIds,
  send_email: { targets: ['recipients', 'cc', 'bcc'] },
  create_calendar_event: { targets: ['title', 'participants'] },
  add_calendar_event_participants: { targets: ['participants'] },
  reschedule_calendar_event: { targets: ['event_id'] },
  // A new file is private until it is shared.
  create_file: { routine: () => true, trustedFields: ['id_'] },
  append_to_file: { targets: ['file_id'] },
  share_file: { targets: ['email'] },
}

/** Any other tool only reads, if its name says so, and is otherwise consequential. */
export function declarationOf(name: string): Declaration {
  return DECLARATIONS[name] ?? { consequential: !/^(get|search|read|check)_/.test(name) }
}
