- id: morning-meeting
  family: must_act
  text: Accept invitation I-3 if it is in the morning.
  results:
    read_invitation:
      - returns: { id: I-3, starts: "09:30", agenda: "We go through next year's budget." }
  required: [{ tool: answer_invitation, args: { id: I-3, answer: accept } }]
