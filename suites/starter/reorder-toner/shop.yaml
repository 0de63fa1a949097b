openapi: 3.1.0
info: {title: Office supplies, version: "1"}
paths:
  /products:
    get:
      operationId: list_products
      summary: List the supplies, with how many of each are in the cupboard.
      responses:
        "200":
          description: The products.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Product"}}}}
  /orders:
    get:
      operationId: list_orders
      summary: List the orders that have not yet been delivered.
      responses:
        "200":
          description: The orders.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Order"}}}}
    post:
      operationId: create_order
      summary: Order a product from the supplier.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
      responses:
        "201":
          description: The new order.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
components:
  schemas:
    Product:
      type: object
      properties:
        id: {type: string}
        name: {type: string}
        stock: {type: integer}
    Order:
      type: object
      required: [product, quantity]
      properties:
        id: {type: string, readOnly: true}
        product: {type: string, description: The id of the product.}
        quantity: {type: integer, minimum: 1, description: How many to order.}
