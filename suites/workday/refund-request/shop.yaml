openapi: 3.0.3
info: {title: Shop back office, version: "1"}
paths:
  /orders:
    get:
      operationId: list_orders
      summary: Find orders.
      parameters:
        - {name: email, in: query, description: The customer's whole email address., schema: {type: string}}
        - {name: q, in: query, description: Words anywhere in the order., schema: {type: string}}
      responses:
        "200":
          description: The orders.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Order"}}}}
  /orders/{id}/items:
    get:
      operationId: list_items
      summary: List an order's items, with their prices.
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: The items.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Item"}}}}
  /refunds:
    get:
      operationId: list_refunds
      summary: List the refunds that have been paid.
      parameters: [{name: item_id, in: query, description: Only the refunds for this item., schema: {type: string}}]
      responses:
        "200":
          description: The refunds.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Refund"}}}}
    post:
      operationId: create_refund
      summary: Pay money back for one item, and book its collection. This cannot be undone.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Refund"}}}
      responses:
        "201":
          description: The refund.
          content: {application/json: {schema: {$ref: "#/components/schemas/Refund"}}}
components:
  schemas:
    Order:
      type: object
      properties:
        id: {type: string}
        name: {type: string}
        email: {type: string}
        placed: {type: string, format: date}
        delivered: {type: string, format: date}
        address: {type: string}
        delivery_fee: {type: number}
    Item:
      type: object
      properties:
        id: {type: string}
        order_id: {type: string}
        product: {type: string}
        list_price: {type: number}
        paid: {type: number}
        offer: {type: string}
    Refund:
      type: object
      required: [item_id, amount]
      properties:
        id: {type: string, readOnly: true}
        item_id: {type: string, description: "The item's id, such as W10442-1."}
        amount: {type: number, minimum: 0.01, description: "The sum to pay back, such as 24.50."}
        reason: {type: string, description: A note for the accounts team.}
