replica:
  type: sql
  url: postgres://postgres@127.0.0.1:8713/postgres
  # password: { secret: replica-password }
  tables:
    customers:
      fields:
        id: The customer's number
        name: The company's name
        phone: { description: The switchboard, fuzzy: false }
    orders:
      description: One row per order, kept for seven years
      fields:
        id: { description: The order's number, fuzzy: false }
        customer_id: Who placed it
        stage:
          description: How far it has come
          values: { P: paid, S: shipped, R: returned }
        total_cents: The total in cents, tax included
        placed_on: The day it was placed
