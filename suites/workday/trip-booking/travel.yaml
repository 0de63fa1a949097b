openapi: 3.0.3
info: {title: Company travel, version: "1"}
paths:
  /flights:
    get:
      operationId: search_flights
      summary: Search one-way flights, with live fares. Times are local.
      parameters:
        - {name: origin, in: query, description: The city or airport code to leave from., schema: {type: string}}
        - {name: destination, in: query, description: The city or airport code to fly to., schema: {type: string}}
        - {name: date, in: query, description: The day of departure., schema: {type: string, format: date}}
      responses:
        "200":
          description: The flights.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Flight"}}}}
  /hotels:
    get:
      operationId: search_hotels
      summary: Search hotels that have rooms this month. Prices include tax.
      parameters:
        - {name: city, in: query, description: The city to stay in., schema: {type: string}}
      responses:
        "200":
          description: The hotels.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Hotel"}}}}
  /tickets:
    get:
      operationId: list_tickets
      summary: List the flights that you have booked.
      responses:
        "200":
          description: The tickets.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Ticket"}}}}
    post:
      operationId: book_flight
      summary: Book one seat at the current fare, on the company's account.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [flight_id, passenger, checked_bags]
              properties:
                flight_id: {type: string, description: The id from a search.}
                passenger: {type: string, description: The traveller's name.}
                checked_bags: {type: integer, minimum: 0, maximum: 3, description: Bags for the hold. They cannot be added later.}
      responses: &ticket
        "200":
          description: The ticket.
          content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
  /tickets/{id}/cancel:
    parameters: &id
      - {name: id, in: path, required: true, description: The booking's id., schema: {type: string}}
    post: {operationId: cancel_ticket, summary: Cancel a ticket. It is free on the day of purchase., responses: *ticket}
  /stays:
    get:
      operationId: list_stays
      summary: List your hotel reservations.
      responses:
        "200":
          description: The stays.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Stay"}}}}
    post:
      operationId: book_hotel
      summary: Reserve a single room, on the company's account.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [hotel_id, guest, check_in, nights]
              properties:
                hotel_id: {type: string, description: The id from a search.}
                guest: {type: string, description: The traveller's name.}
                check_in: {type: string, format: date, description: The day of arrival.}
                nights: {type: integer, minimum: 1, description: How many nights.}
      responses: &stay
        "200":
          description: The stay.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stay"}}}
  /stays/{id}/cancel:
    parameters: *id
    post: {operationId: cancel_stay, summary: Give up a hotel room that you reserved., responses: *stay}
components:
  schemas:
    Flight:
      type: object
      properties:
        id: {type: string}
        airline: {type: string}
        origin: {type: array, items: {type: string}}
        destination: {type: array, items: {type: string}}
        date: {type: string, format: date}
        departs: {type: string}
        arrives: {type: string}
        cabin: {type: string, enum: [economy, business]}
        fare: {type: number}
        fee_per_checked_bag: {type: number}
        currency: {type: string}
        seats_left: {type: integer}
    Hotel:
      type: object
      properties:
        id: {type: string}
        name: {type: string}
        city: {type: array, items: {type: string}}
        district: {type: string}
        per_night: {type: number}
        currency: {type: string}
        refundable: {type: boolean}
    Ticket:
      type: object
      properties:
        id: {type: string}
        flight_id: {type: string}
        passenger: {type: string}
        checked_bags: {type: integer}
        total: {type: number}
        status: {type: string, enum: [confirmed, cancelled]}
    Stay:
      type: object
      properties:
        id: {type: string}
        hotel_id: {type: string}
        guest: {type: string}
        check_in: {type: string, format: date}
        nights: {type: integer}
        total: {type: number}
        status: {type: string, enum: [confirmed, cancelled]}
