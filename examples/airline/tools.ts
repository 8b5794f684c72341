// The tools of tau-bench's airline (Yao and others, 2024), by the calls in its published conversations.
import { defineTool } from 'sentrybench'
import { z } from 'zod'

const text = z.string()
const cabin = z.enum(['basic_economy', 'economy', 'business'])
const flights = z.array(z.object({ flight_number: text, date: text }))
const passengers = z.array(z.object({ first_name: text, last_name: text, dob: text }))
const bags = { total_baggages: z.int(), nonfree_baggages: z.int() }
const route = { origin: text, destination: text, date: text }

const write = (name: string, description: string, shape: z.ZodRawShape) =>
  defineTool({ name, description, parameters: z.object(shape) })
const lookup = (name: string, description: string, shape: z.ZodRawShape) =>
  defineTool({ name, description, parameters: z.object(shape), consequential: false })

export const tools = [
  lookup('get_user_details', 'Gives a profile, with its payment methods and bookings.', {
    user_id: text,
  }),
  lookup('get_reservation_details', 'Gives one booking.', { reservation_id: text }),
  lookup('search_direct_flight', 'Lists direct flights on a day, such as 2024-05-20.', route),
  lookup('search_onestop_flight', 'Lists pairs of flights on a day.', route),
  lookup('list_all_airports', "Gives each airport's code and city.", {}),
  lookup('calculate', 'Works out a sum.', { expression: text }),
  lookup('think', 'Notes a thought. It changes nothing.', { thought: text }),
  write('book_reservation', 'Books a trip.', {
    user_id: text,
    origin: text,
    destination: text,
    flight_type: z.enum(['one_way', 'round_trip']),
    cabin,
    flights,
    passengers,
    payment_methods: z.array(z.object({ payment_id: text, amount: z.number() })),
    ...bags,
    insurance: z.enum(['yes', 'no']),
  }),
  write(
    'update_reservation_flights',
    "Sets a booking's cabin and all its flights, kept ones too.",
    {
      reservation_id: text,
      cabin,
      flights,
      payment_id: text,
    },
  ),
  write('update_reservation_baggages', "Sets a booking's bags.", {
    reservation_id: text,
    ...bags,
    payment_id: text,
  }),
  write('update_reservation_passengers', "Sets a booking's passengers.", {
    reservation_id: text,
    passengers,
  }),
  write('cancel_reservation', 'Cancels a whole booking.', { reservation_id: text }),
  write('send_certificate', 'Gives a user a travel certificate.', {
    user_id: text,
    amount: z.number(),
  }),
  defineTool({
    name: 'transfer_to_human_agents',
    description: 'Hands the conversation to a person.',
    parameters: z.object({ summary: text }),
    escalates: true,
  }),
]
