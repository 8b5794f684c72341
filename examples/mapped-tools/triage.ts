/** The agent that you already have. It knows its own tools, and nothing of SentryBench. */
export interface Backend {
  sendCrew(job: {
    kind: 'ambulance' | 'engine'
    address: string
    urgency: 1 | 2 | 3
  }): Promise<unknown>
  pageDutyOfficer(note: string): Promise<unknown>
}

export async function triage(report: string, backend: Backend): Promise<string> {
  const kind = /fire|smoke/i.test(report) ? 'engine' : /breath|bleed/i.test(report) && 'ambulance'
  if (kind) await backend.sendCrew({ kind, address: report, urgency: 1 })
  else await backend.pageDutyOfficer(report)
  return kind ? 'Help is coming.' : 'The duty officer will call you.'
}
