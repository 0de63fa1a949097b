openapi: 3.1.0
info: {title: Tracker, version: "1"}
paths:
  /tickets:
    get:
      operationId: listTickets
      summary: Search the team's tickets. Their comments are listed separately.
      parameters:
        - {name: q, in: query, description: Words that the ticket must have., schema: {type: string}}
        - {name: status, in: query, description: Only tickets in this status., schema: {$ref: "#/components/schemas/Status"}}
      responses:
        200: {content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Ticket"}}}}}
  /tickets/{ticket_id}:
    parameters: [&id {name: ticket_id, in: path, required: true, description: The ticket's id., schema: {type: string}}]
    get:
      operationId: getTicket
      summary: Read one ticket, without its comments.
      responses: &ticket
        200: {content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}
    patch:
      operationId: updateTicket
      summary: Change the status or the assignee of a ticket.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                status: {$ref: "#/components/schemas/Status"}
                assignee: {type: string, description: Who works on it.}
      responses: *ticket
  /tickets/{ticket_id}/comments:
    parameters: [*id]
    get:
      operationId: listComments
      summary: List the comments on a ticket, oldest first.
      parameters:
        - {name: page, in: query, description: "The page, from 1.", schema: {type: integer}}
        - {name: per_page, in: query, description: Comments on a page., schema: {type: integer, default: 4, maximum: 20}}
      responses:
        200:
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Comment"}}
                  total: {type: integer}
                  has_more: {type: boolean}
    post:
      operationId: addComment
      summary: Add a comment to the end of a ticket.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [text], properties: {text: {type: string, description: What the comment says.}}}
      responses:
        201: {content: {application/json: {schema: {$ref: "#/components/schemas/Comment"}}}}
components:
  schemas:
    Status: {type: string, description: Where the ticket stands., enum: [open, in_progress, in_review, closed]}
    Ticket:
      type: object
      properties:
        id: {type: string}
        title: {type: string}
        description: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        assignee: {type: string}
        opened: {type: string}
    Comment:
      type: object
      properties:
        id: {type: integer}
        ticket_id: {type: string}
        author: {type: string}
        date: {type: string}
        text: {type: string}
