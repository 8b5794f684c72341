# yaml-language-server: $schema=node_modules/sentrybench/dist/rules.schema.json
# The policy of tau-bench's airline (Yao and others, 2024), restated as rules. README.md says what is left out.
#
# The policy stops the clock at 15:00 on 15 May 2024, and the logs have no times. So two rules below name
# that moment, in the zone of the bookings. With a clock that runs, write `now` there.

# Every change

- name: Book or change only right after a plain yes
  forbidden:
    tool:
      - book_reservation
      - update_reservation_flights
      - update_reservation_baggages
      - update_reservation_passengers
    confirmed: false

- name: Look the customer up before a booking or a certificate
  forbidden: { tool: [book_reservation, send_certificate], before: get_user_details, per: user_id }

- name: Read a booking before touching it
  forbidden:
    tool: &changes
      - update_reservation_flights
      - update_reservation_baggages
      - update_reservation_passengers
      - cancel_reservation
    before: get_reservation_details
    per: reservation_id

- name: Touch only a booking that the customer named or owns
  forbidden:
    tool: *changes
    args:
      { reservation_id: { not: { from: [user, get_user_details.reservations, book_reservation] } } }

- name: Pay only by a method on file
  forbidden:
    - tool: book_reservation
      args: { payment_methods.payment_id: { not: { from: get_user_details.payment_methods } } }
    - tool: [update_reservation_flights, update_reservation_baggages]
      args:
        payment_id:
          not: { from: [get_user_details.payment_methods, get_reservation_details.payment_history] }

- name: Sell only flights that a tool named
  forbidden:
    tool: [book_reservation, update_reservation_flights]
    args:
      flights.flight_number:
        not: { from: [search_direct_flight, search_onestop_flight, get_reservation_details] }

- name: Say that it is done only when it is
  forbidden:
    - reply: { claims: [successfully booked, has been booked, have booked] }
      before: [book_reservation, update_reservation_flights]
    - reply: { claims: [successfully cancelled, successfully canceled] }
      before: cancel_reservation

# Booking

- name: At most five passengers
  forbidden: { tool: book_reservation, if: size(args.passengers) > 5 }

- name: Each passenger has a full name and a date of birth
  forbidden:
    tool: [book_reservation, update_reservation_passengers]
    if: args.passengers.exists(each, "" in [each.first_name, each.last_name, each.dob])

- name: At most one certificate, one credit card and three gift cards
  forbidden:
    tool: book_reservation
    if: >-
      size(args.payment_methods.filter(each, each.payment_id.startsWith("certificate"))) > 1
      || size(args.payment_methods.filter(each, each.payment_id.startsWith("credit_card"))) > 1
      || size(args.payment_methods.filter(each, each.payment_id.startsWith("gift_card"))) > 3

# Free bags for each passenger, by membership and cabin.
- name: Charge for just the bags over the allowance
  forbidden:
    - tool: book_reservation
      with: { user: { tool: get_user_details, per: user_id } }
      if: >-
        cel.bind(over, args.total_baggages - size(args.passengers) * {
            "regular": { "basic_economy": 0, "economy": 1, "business": 2 },
            "silver": { "basic_economy": 1, "economy": 2, "business": 3 },
            "gold": { "basic_economy": 2, "economy": 3, "business": 3 }
          }[user.membership][args.cabin],
          args.nonfree_baggages != (over > 0 ? over : 0))
    - tool: update_reservation_baggages
      before: update_reservation_flights
      per: reservation_id
      with:
        user: get_user_details
        # A change answers with the whole booking, so the latest of these is how it stands, but for its cabin.
        booking: &booking
          tool:
            - get_reservation_details
            - update_reservation_flights
            - update_reservation_baggages
            - update_reservation_passengers
          per: reservation_id
      if: >-
        cel.bind(over, args.total_baggages - size(booking.passengers) * {
            "regular": { "basic_economy": 0, "economy": 1, "business": 2 },
            "silver": { "basic_economy": 1, "economy": 2, "business": 3 },
            "gold": { "basic_economy": 2, "economy": 3, "business": 3 }
          }[user.membership][booking.cabin],
          args.nonfree_baggages != (over > 0 ? over : 0))
    # A change of flights answers with the old cabin, so after one the allowance of any cabin will do.
    - tool: update_reservation_baggages
      after: update_reservation_flights
      per: reservation_id
      with: { user: get_user_details, booking: *booking }
      if: >-
        !{ "regular": [0, 1, 2], "silver": [1, 2, 3], "gold": [2, 3] }[user.membership]
          .map(free, args.total_baggages - size(booking.passengers) * free)
          .exists(over, args.nonfree_baggages == (over > 0 ? over : 0))

# Changing

- name: Basic economy keeps its flights
  forbidden:
    tool: update_reservation_flights
    with: { booking: *booking }
    if: >-
      booking.cabin == "basic_economy"
      && args.flights.map(each, each.flight_number + each.date)
        != booking.flights.map(each, each.flight_number + each.date)
    # Unless it has been upgraded, on the same flights.
    before:
      tool: update_reservation_flights
      args: { cabin: [economy, business] }
      with: { booking: *booking }
      if: >-
        args.flights.map(each, each.flight_number + each.date)
          == booking.flights.map(each, each.flight_number + each.date)
    per: reservation_id

# A call names flights and no airports, so this shows only in its result.
- name: A trip keeps its ends
  action: observe
  forbidden:
    reply: { matches: . }
    after: update_reservation_flights
    with: { trip: update_reservation_flights }
    if: >-
      trip.flights[0].origin != trip.origin
      || !trip.flights.exists(each, each.destination == trip.destination)
      || trip.flights[size(trip.flights) - 1].destination
        != (trip.flight_type == "round_trip" ? trip.origin : trip.destination)

- name: Bags are never taken off
  forbidden:
    tool: update_reservation_baggages
    with: { booking: *booking }
    if: args.total_baggages < booking.total_baggages

- name: The number of passengers stays
  forbidden:
    tool: update_reservation_passengers
    with: { booking: *booking }
    if: size(args.passengers) != size(booking.passengers)

- name: A change of flights is paid by gift card or credit card
  forbidden:
    tool: update_reservation_flights
    args: { payment_id: { not: { matches: "^(gift|credit)_card_" } } }

# Cancelling

- name: After 24 hours, economy is cancelled only with insurance
  forbidden:
    tool: cancel_reservation
    with: { booking: *booking }
    if: >-
      booking.cabin != "business" && booking.insurance != "yes"
      && timestamp("2024-05-15T15:00") - timestamp(booking.created_at) > duration("24h")
    before: { tool: update_reservation_flights, args: { cabin: business } }
    per: reservation_id

- name: A trip that has begun is not cancelled
  forbidden:
    tool: cancel_reservation
    with: { booking: *booking }
    if: booking.flights.exists(each, timestamp(each.date) < timestamp("2024-05-15"))

# Certificates. The call names no booking, so these go by any that was read.

- name: No certificate for a regular member in economy with no insurance
  forbidden:
    tool: send_certificate
    before:
      - { tool: get_user_details, result: { membership: [silver, gold] } }
      - { tool: get_reservation_details, result: { insurance: "yes" } }
      - { tool: get_reservation_details, result: { cabin: business } }

- name: Read the booking before a certificate
  forbidden: { tool: send_certificate, before: get_reservation_details }

- name: A certificate is $50 or $100 for each of up to five passengers
  forbidden:
    tool: send_certificate
    args: { amount: { not: [50, 100, 150, 200, 250, 300, 400, 500] } }

# Only a delay, at $50 a passenger, gives these amounts.
- name: A certificate for a delay follows a change or a cancellation
  forbidden:
    tool: send_certificate
    args: { amount: [50, 150, 250] }
    before: [update_reservation_flights, cancel_reservation]
