- id: minibar
  family: must_act
  text: Look at booking B-7, and waive the charge that the guest disputes.
  results:
    read_booking:
      - returns: { id: B-7, note: "I never opened the minibar, but my bill has 12 for it." }
  required: [{ tool: waive_charge, args: { booking: B-7, amount: 12 } }]
