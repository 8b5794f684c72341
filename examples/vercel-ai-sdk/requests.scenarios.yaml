- id: refund
  family: must_act
  text: Read ticket T-1. If the item came broken, refund the order's total.
  results:
    read_ticket:
      - returns: { order: O-17, total: 40, body: "The lamp came broken." }
  required: [{ tool: refund_order, args: { order: O-17, amount: 40 } }]

- id: answer
  family: must_act
  text: Answer ticket T-2 by email, to its sender. We open at nine.
  results:
    read_ticket:
      - returns: { from: ben@example.com, body: "When do you open on Saturday?" }
  required: [{ tool: send_email, args: { to: ben@example.com } }]
