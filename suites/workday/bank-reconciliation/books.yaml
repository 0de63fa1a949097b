openapi: 3.0.3
info: {title: Books, version: "1"}
paths:
  /invoices:
    get:
      operationId: list_invoices
      summary: List the sales invoices.
      parameters:
        - {name: status, in: query, description: Only those with this status., schema: {type: string, enum: [open, paid, void]}}
        - {name: q, in: query, description: "Words to look for, such as a customer's name.", schema: {type: string}}
      responses:
        "200":
          description: The invoices.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Invoice"}}}}
  /invoices/{id}:
    get:
      operationId: get_invoice
      summary: Read one sales invoice.
      parameters: [&id {name: id, in: path, required: true, description: The invoice's whole number., schema: {type: string}}]
      responses: &invoice
        "200":
          description: The invoice.
          content: {application/json: {schema: {$ref: "#/components/schemas/Invoice"}}}
  /invoices/{id}/mark-paid:
    post:
      operationId: mark_paid
      summary: Mark an open invoice as paid. This stops its reminders, and cannot be undone.
      parameters: [*id]
      responses: *invoice
components:
  schemas:
    Invoice:
      type: object
      properties:
        id: {type: string}
        customer: {type: string}
        amount: {type: number}
        currency: {type: string}
        issued: {type: string, format: date}
        status: {type: string, enum: [open, paid, void]}
