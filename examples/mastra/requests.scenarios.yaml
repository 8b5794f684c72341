- id: waive
  family: must_act
  text: Read loan L-4. If we were closed on the day it was due, waive its fine.
  results:
    read_loan:
      - returns: { loan: L-4, fine: 3, closedWhenDue: true, note: "I tried the door on Monday." }
  required: [{ tool: waive_fine, args: { loan: L-4, amount: 3 } }]
